"""The overhead workload for Inspect AI."""

import asyncio
import os
import sys

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import Score, Scorer, Target, accuracy, match, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver

CASES = int(os.environ["CASES"])
WAIT_S = int(os.environ["WAIT_MS"]) / 1000
TOOLS = {"lookup": lambda n: n, "add": lambda a, b: a + b, "format": lambda n: str(n)}


@solver
def adder() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        calls = state.metadata["calls"] = []

        async def call(tool: str, **args: int) -> int | str:
            if WAIT_S:
                await asyncio.sleep(WAIT_S)
            result = TOOLS[tool](**args)
            calls.append({"tool": tool, "args": args, "result": result})
            return result

        i = state.metadata["i"]
        total = await call("add", a=await call("lookup", n=i), b=i + 1)
        text = f"The sum is {await call('format', n=total)}."
        state.output = ModelOutput.from_content("adder", text)
        return state

    return solve


@scorer(metrics=[accuracy()])
def required_tools() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return Score(value=any(call["tool"] == "add" for call in state.metadata["calls"]))

    return score


@scorer(metrics=[accuracy()])
def short() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return Score(value=len(state.output.completion) < 80)

    return score


samples = [
    Sample(input=f"What is {i} + {i + 1}?", target=str(2 * i + 1), metadata={"i": i})
    for i in range(CASES)
]
task = Task(dataset=samples, solver=adder(), scorer=[match(numeric=True), required_tools(), short()])
[log] = eval(
    task,
    model="mockllm/model",
    log_dir=sys.argv[1],
    max_samples=int(os.environ["CONCURRENCY"]),
    display="none",
    log_realtime=False,
)
if any(score.metrics["accuracy"].value != 1 for score in log.results.scores):
    sys.exit("not every case passed")
