from crewai import Agent, Crew, Task
from crewai.project import CrewBase, agent, crew, task

from .model import llm


@CrewBase
class Desk:
    @agent
    def clerk(self) -> Agent:
        return Agent(config=self.agents_config["clerk"], llm=llm)

    @task
    def reply(self) -> Task:
        return Task(config=self.tasks_config["reply"])

    @crew
    def crew(self) -> Crew:
        return Crew(agents=self.agents, tasks=self.tasks)
