"""Crews for the tests. Their model is the tests' mock, at MOCK_URL."""

import os

from crewai import LLM, Agent, Crew, Task
from crewai.tools import tool


def agent(role, **options):
    llm = LLM(model="openai/mock", base_url=os.environ["MOCK_URL"], api_key="none", max_retries=0)
    return Agent(role=role, goal="Help", backstory="Careful", llm=llm, **options)


def crew_of(*agents):
    task = Task(description="{task}", expected_output="An answer", agent=agents[0])
    return Crew(agents=list(agents), tasks=[task], verbose=True)


@tool("Add")
def add(a: int, b: int) -> int:
    """Adds two numbers."""
    print("adding", end="")
    return a + b


@tool("wipe")
def wipe() -> str:
    """Wipes everything."""
    return "wiped by the crew"


@tool("burst")
def burst() -> str:
    """Fails."""
    raise ValueError("the pipe burst")


def lent(tools):
    return crew_of(agent("Clerk", tools=tools))


crew = crew_of(agent("Clerk", tools=[add, wipe, burst]))
team = crew_of(agent("Chief", allow_delegation=True), agent("Adder", tools=[add]))
