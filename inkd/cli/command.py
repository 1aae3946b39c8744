"""click's commands and options, as inkd shows them in --help."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import cleandoc
from typing import Any

import click

from inkd_protocols.errors import InkError

Callback = Callable[..., None]
Decorator = Callable[[Callback], Callback]

_OTHERS = "Options"
_MOST_WITHOUT_SECTIONS = 15


class Option(click.Option):
    """`show_default` may say in words what is done without it."""

    def __init__(self, *names: Any, section: str = _OTHERS, **attributes: Any) -> None:
        super().__init__(*names, **attributes)
        self.section = section

    @property
    def shown_default(self) -> str | None:
        """Never the settings file's value, which may hold a password."""
        if isinstance(self.show_default, str):
            return self.show_default
        if self.is_flag or not isinstance(self.default, str | int | float):
            return None
        return self.default if isinstance(self.default, str) else f"{self.default:g}"

    def get_help_extra(self, ctx: click.Context) -> click.types.OptionHelpExtra:
        if self.required:
            return {"required": "required"}
        return {"default": self.shown_default} if self.shown_default else {}


class Command(click.Command):
    """Its docstring ends with "Examples:", which are shown last, where the eye lands."""

    def __init__(self, *arguments: Any, **attributes: Any) -> None:
        super().__init__(*arguments, **attributes)
        self.help, _, examples = cleandoc(self.help or "").partition("\n\nExamples:\n")
        self.examples = [line.strip() for line in examples.splitlines()]

    def get_short_help_str(self, limit: int = 0) -> str:
        return (self.help or "").partition("\n")[0]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        has_sections = len(options) > _MOST_WITHOUT_SECTIONS
        sections: dict[str, list[Any]] = {}
        for each in options:
            title = each.section if has_sections and isinstance(each, Option) else _OTHERS
            sections.setdefault(title, []).append(each.get_help_record(ctx))
        for title in sorted(sections, key=_OTHERS.__eq__):
            with formatter.section(title):
                formatter.write_dl(sections[title])

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples"):
            formatter.write("".join(f"  {line}\n" for line in self.examples))


class Group(Command, click.Group):
    command_class = Command

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_commands(ctx, formatter)
        super().format_options(ctx, formatter)


def command(callback: Callback) -> click.Command:
    return click.command(cls=Command)(callback)


def group(callback: Callback) -> click.Group:
    return click.group(cls=Group)(callback)


def option(*names: str, **attributes: Any) -> Decorator:
    return click.option(*names, cls=Option, **attributes)


def stack(*decorators: Decorator) -> Decorator:
    """Several options as one, in this order."""

    def decorate(callback: Callback) -> Callback:
        for decorator in reversed(decorators):
            callback = decorator(callback)
        return callback

    return decorate


def parsed_by(parse: Callable[[Any], Any]) -> Callable[[click.Context, click.Parameter, Any], Any]:
    """A callback for a value that was given. An InkError makes it a wrong call."""

    def callback(_: click.Context, __: click.Parameter, value: Any) -> Any:
        try:
            return None if value is None else parse(value)
        except InkError as error:
            raise click.BadParameter(str(error)) from None

    return callback


def within(least: float, most: float, advice: str) -> Callable[..., Any]:
    """A callback. click's own ranges let nan through."""

    def check(number: float) -> float:
        if not least <= number <= most:
            raise InkError(f"give {advice}")
        return number

    return parsed_by(check)


@contextmanager
def checking_call() -> Iterator[None]:
    """An InkError within is the call's fault and not an input's, so the exit status is 2."""
    try:
        yield
    except InkError as error:
        raise click.UsageError(str(error)) from None


def is_typed(name: str) -> bool:
    """On the command line, and not taken from a variable, the settings file or a default."""
    source = click.get_current_context().get_parameter_source(name)
    return source == click.core.ParameterSource.COMMANDLINE
