import os

from crewai import LLM, Agent, Crew, Task
from crewai.tools import tool


@tool("add")
def add(a: int, b: int) -> int:
    """Adds two numbers."""
    return a + b


llm = LLM(model=os.environ["MODEL"], provider="openai")
clerk = Agent(role="Clerk", goal="Do sums", backstory="Careful", tools=[add], llm=llm)
task = Task(description="{task}", expected_output="A number", agent=clerk)
crew = Crew(agents=[clerk], tasks=[task])
