import { evalite } from "evalite";
import { agent, cases, lastNumber } from "./agent.mjs";

evalite("sum", {
  data: cases.map(({ i, sum }) => ({ input: i, expected: sum })),
  task: agent,
  scorers: [
    {
      name: "answer",
      scorer: ({ output, expected }) => Number(lastNumber(output.answer) === expected),
    },
    {
      name: "required_tools",
      scorer: ({ output }) => Number(output.calls.some(({ tool }) => tool === "add")),
    },
    { name: "short", scorer: ({ output }) => Number(output.answer.length < 80) },
  ],
});
