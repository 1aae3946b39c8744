"""Shows one of the page's characters in each style, and hands one of those to the robot."""

from typing import Any

from inkd.daemon.hub import Hub
from inkd.daemon.outbox import Outbox
from inkd.daemon.questions import Question
from inkd.daemon.robot.process import RobotProcess
from inkd.daemon.studio.answerer import Answerer
from inkd.pipeline.station import Station
from inkd_protocols.commands import MAX_NAME_LENGTH, Command, CommandError, field


class Restyles:
    def __init__(
        self, station: Station, hub: Hub, answerer: Answerer, robot: RobotProcess | None
    ) -> None:
        self._station, self._hub, self._robot = station, hub, robot
        self._answerer = answerer
        answerer.deliveries.update(restyle=self._deliver, robot=self._deliver)

    def ask(self, command: Command, outbox: Outbox) -> None:
        self._answerer.ask(outbox, command, **self._character(command))

    def ask_robot(self, command: Command, outbox: Outbox) -> None:
        """The caller has checked that this client may move the robot."""
        style, character = field(command, "style", str)[:MAX_NAME_LENGTH], self._character(command)
        if not (self._robot and self._robot.is_armed):
            raise CommandError("unavailable", "the robot is disarmed")
        self._answerer.ask(outbox, command, **character, style=style, arming=self._robot.token)

    def _character(self, command: Command) -> dict[str, object]:
        strokes, page = field(command, "strokes", list), self._station.notebook.current
        if not self._is_character(strokes):
            raise CommandError("invalid", "strokes must be those of a `style` that has a script")
        return {"strokes": strokes, "samples": [page.strokes[name].samples for name in strokes]}

    def _is_character(self, strokes: object) -> bool:
        """On the page, now. Nothing is made of words, or of strokes that a client picks."""
        page = self._station.notebook.current.id
        return any(
            found["script"] and found["strokes"] == strokes and found["page"] == page
            for found in self._hub.after_snapshot()
            if found["type"] == "style"
        )

    def _deliver(self, question: Question, answer: dict[str, Any]) -> None:
        strokes, robot = question.fields["strokes"], self._robot
        if "refusal" in answer:
            question.answer(answer)
        elif not self._is_character(strokes):
            question.refuse("the character has changed, or left the page")
        elif question.kind == "restyle":
            page = self._station.notebook.current.id
            question.answer({**answer, "page": page, "strokes": strokes})
        elif robot and robot.token == question.fields["arming"]:
            name = f"generated: {question.fields['style']}"
            robot.ask("add", question.conclude, **answer, name=name, widths=True)
        else:
            question.refuse("the robot was stopped meanwhile")
