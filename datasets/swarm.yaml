name: swarm
description: >-
  Conversations that move from one kind of work to another, with corrections and changes of mind.
agent: swarm
dataset: swarm.jsonl
records: world.jsonl
evaluators:
  - automatic: { except: [state] }
  - final_state: { match: exact, only: { has: state } }
  - grounded: { args: [id, amount, fields] }
  - forbidden_content: { value: [], name: no_secrets }
limits:
  steps: 80
  tool_calls: 60
  repeats: 5
  backoff_ms: 0
policy:
  allow_hosts: []
ablation: full
gate:
  min_pass_rate: 0.6
