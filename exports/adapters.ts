export { crewai, type CrewOptions } from "../src/agent/adapters/crewai.ts";
export { httpAgent, type HttpOptions, type HttpTurn } from "../src/agent/adapters/http_agent.ts";
export {
  denoAgent,
  type DenoAgentOptions,
  nodeAgent,
  type NodeAgentOptions,
} from "../src/agent/adapters/module_agent.ts";
export type { AdapterOptions } from "../src/agent/adapters/options.ts";
export { processAgent, type ProcessOptions } from "../src/agent/adapters/process_agent.ts";
