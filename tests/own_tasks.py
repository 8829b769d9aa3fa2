"""Two synthetic tasks that are not mathematics, and a simulated model for both."""

import json
import re

from fake_server import say

TOPICS = {"billing": "invoice", "shipping": "parcel", "tech_support": "login"}
TICKETS = [
    {
        "Ticket ID": f"T{n}",
        "subject": f"About my {topic}" if n % 4 else "",
        "body": f"The {topic} of day {n} is wrong, {{really}}.",
        "queue": queue,
        "priority": n % 2,
    }
    for n, (queue, topic) in enumerate([*TOPICS.items()] * 20)
]
COLUMNS = "id=Ticket ID,question=subject+body,answer=queue"
ORDERS = [
    {"text": f"Zoë ordered {n} of the {item}.", "fields": {"item": item, "count": n}}
    for n, item in enumerate([*TOPICS.values()] * 15, 1)
]


def respond(request):
    """It routes a ticket like the last example; and miscounts an order unless it has examples."""
    *earlier, last = request.body["messages"]
    shown = [message["content"] for message in earlier if message["role"] == "assistant"]
    if order := re.search(r"ordered (\d+) of the (\w+)", last["content"]):
        found = {"count": int(order[1]) if shown else 0, "item": order[2]}
        return say(f"Sure:\n```json\n{json.dumps(found)}\n```")
    return say(f"**Queue:** {shown[-1].title()}." if shown else "Billing")
