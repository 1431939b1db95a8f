import json
import re
import sys


def send(**message):
    print("\n" + json.dumps(message), flush=True)


send(assize="ready")
for line in sys.stdin:
    a, b = map(int, re.findall(r"\d+", json.loads(line)["task"]))
    for attempt in range(3):
        send(assize="call", id=attempt, tool="add", args={"a": a, "b": b})
        result = json.loads(sys.stdin.readline())
        if "error" not in result:
            break
    send(assize="answer", answer=f"It is {result.get('value')}.")
