"""A Pydantic AI agent whose reply must keep to its typed dependencies: python examples/with_pydantic_ai.py."""

from datetime import date

from pydantic import BaseModel
from pydantic_ai import Agent, ModelRetry, RunContext

import sayback


class Order(BaseModel):
    number: str
    items: list[str]
    carrier: str
    arrives: date


guard = sayback.Guard()
agent = Agent("openai-chat:gpt-5-mini", deps_type=Order, retries=2)


@agent.instructions
def show_the_order(ctx: RunContext[Order]) -> str:
    return f"Answer the customer from this order: {ctx.deps.model_dump_json()}"


@agent.output_validator
async def keep_to_the_order(ctx: RunContext[Order], reply: str) -> str:
    result = await guard.acheck(ctx.deps, reply)
    if not result:
        raise ModelRetry(str(result))  # the reply with each problem marked and explained
    return reply


if __name__ == "__main__":
    order = Order(number="A-1042", items=["Orlo backpack"], carrier="DHL", arrives=date(2026, 3, 14))
    print(agent.run_sync("Where is my order?", deps=order).output)  # raises if the retries run out
