import { agent, cases, lastNumber } from "./agent.mjs";

const check = (value) => ({ type: "javascript", value });

export default {
  prompts: ["{{task}}"],
  providers: [async (_prompt, { vars }) => {
    const { answer, calls } = await agent(vars.i);
    return { output: answer, metadata: { calls } };
  }],
  defaultTest: {
    assert: [
      check((output, { vars }) => lastNumber(output) === vars.sum),
      check((_, { providerResponse }) =>
        providerResponse.metadata.calls.some(({ tool }) => tool === "add")
      ),
      check((output) => output.length < 80),
    ],
  },
  tests: cases.map((vars) => ({ vars })),
};
