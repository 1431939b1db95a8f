import os

from crewai import LLM

llm = LLM(model="openai/mock", base_url=os.environ["MOCK_URL"], api_key="none")
