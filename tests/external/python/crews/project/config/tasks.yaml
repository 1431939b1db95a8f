reply:
  description: "Topic {topic} in {year}"
  expected_output: An answer
  agent: clerk
