"""A child that is started for a question, and gives its memory back when nobody asks any more."""

import asyncio
from collections.abc import Callable
from typing import Any

from inkd.daemon.children import Conversation, Supervisor, is_set_within
from inkd.daemon.hub import Hub
from inkd.daemon.outbox import Outbox
from inkd.daemon.questions import Question, Waiting
from inkd_protocols.commands import Command

LINGER_S = 60.0
STUCK_S = 300.0  # the very first tracing includes compiling

Deliver = Callable[[Question, dict[str, Any]], None]


class Answerer:
    def __init__(self, hub: Hub) -> None:
        self.deliveries: dict[str, Deliver] = {}  # by kind, for answers that are not just passed on
        self._waiting = Waiting(hub)
        self._asked = asyncio.Event()

    def ask(self, outbox: Outbox, command: Command, **fields: object) -> None:
        """It is answered later, so that the client's pen need not wait for it."""
        self._waiting.add(outbox, command, **fields)
        self._asked.set()

    async def run(self) -> None:
        supervisor = Supervisor("studio")
        while await self._asked.wait():
            async with supervisor.child() as child:
                while await is_set_within(self._asked, LINGER_S):
                    if child.child.returncode is not None:
                        raise EOFError
                    await self._answer_oldest(child)

    async def _answer_oldest(self, child: Conversation) -> None:
        question = self._waiting.take()
        if not self._waiting:
            self._asked.clear()
        if question is None:
            return
        try:
            answer = await asyncio.wait_for(child.ask((question.kind, question.fields)), STUCK_S)
        except (EOFError, TimeoutError):
            question.refuse("the studio process ended")
            raise
        self.deliveries.get(question.kind, Question.answer)(question, answer)
