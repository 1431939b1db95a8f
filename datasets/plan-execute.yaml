name: plan-execute
description: Jobs of several steps, in which each step needs what the one before it found.
agent: plan-execute
dataset: plan-execute.jsonl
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
