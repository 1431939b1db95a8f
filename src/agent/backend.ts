import type { AgentContext } from "../harness/agent.ts";
import type { AssistantMessage, ChatMessage, RequestedCall, ToolSpec } from "../model/model.ts";

/** Reasoning that asks for nothing yet. */
export interface Think {
  /** The kind of decision. */
  type: "think";
  /** The thought. */
  text: string;
}

/** Work split into steps, for others to carry out. */
export interface Plan {
  /** The kind of decision. */
  type: "plan";
  /** Each step, in words that make sense alone. */
  steps: string[];
}

/** One tool call, or several to make in parallel. */
export interface ToolCall {
  /** The kind of decision. */
  type: "tool_call";
  /** The calls. Each result comes back as a tool message with the call's id. */
  calls: RequestedCall[];
  /** Why they are made. */
  thought?: string;
}

/** Work passed to another sub-agent. */
export interface Handoff {
  /** The kind of decision. */
  type: "handoff";
  /** The sub-agent's name. */
  to: string;
  /** What it is to do, and what it needs to know. */
  task: string;
}

/** The answer to the user, or a sub-agent's report. */
export interface FinalAnswer {
  /** The kind of decision. */
  type: "final_answer";
  /** The answer. */
  text: string;
}

/** A reply that cannot be acted on. The agent says why, and asks again. */
export interface Malformed {
  /** The kind of decision. */
  type: "malformed";
  /** What was said. */
  raw: string;
  /** What is wrong with it. */
  reason: string;
}

/** What to do next. `message` is the model's own turn, which goes back to it whole. */
export type Decision = (Think | Plan | ToolCall | Handoff | FinalAnswer | Malformed) & {
  message?: AssistantMessage;
};

/** A sub-agent that work can be handed to. */
export interface Peer {
  /** Its name. */
  readonly name: string;
  /** What it is for. */
  readonly description: string;
  /** The tools that it has. */
  readonly tools: readonly ToolSpec[];
}

/** All that one sub-agent knows when it decides. */
export interface DecisionState {
  /** Its part in the pattern, such as `planner`. */
  readonly role: string;
  /** What it was last asked to do: the user's message, or its share of the work. */
  readonly task: string;
  /** Its chat, from the system prompt on. Messages are only ever appended. */
  readonly messages: readonly ChatMessage[];
  /** The tools that it may call. */
  readonly tools: readonly ToolSpec[];
  /** Set if it may plan: how the steps of its plan would be run. */
  readonly plan?: "in_order" | "parallel";
  /** Whom it may hand work to. */
  readonly peers?: readonly Peer[];
  /** The trial. It is one object for all of a trial's decisions. */
  readonly context: AgentContext;
}

/** Makes an agent's decisions. The pattern agents know only this. */
export interface ModelBackend {
  /** What the `model` column shows. */
  readonly name: string;
  /** Changes when its decisions do. */
  readonly version: string;
  /** Runs once before any trial. */
  prepare?(): Promise<void>;
  /** Decides what to do next. */
  decide(state: DecisionState): Decision | Promise<Decision>;
}
