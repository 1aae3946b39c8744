"""`inkd completion`: click's own, mended for values with colons, spaces and an = before them."""

import os
import re

import click
from click.shell_completion import (
    BashComplete,
    CompletionItem,
    FishComplete,
    ShellComplete,
    ZshComplete,
    add_completion_class,
    split_arg_string,
)

from inkd.cli.command import command
from inkd.cli.offers import paths


class _WholeWords(ShellComplete):
    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem]:
        """click answers `--to=s` with `svg`, which the shell would put in place of all of it."""
        items = super().get_completions(args, incomplete)
        if not (flag := re.match(r"--[\w-]+=", incomplete)):
            return items
        values = (paths(i.value) if i.type in ("file", "dir") else [i.value] for i in items)
        return [CompletionItem(flag[0] + value) for some in values for value in some]


def _words(line: str) -> list[str]:
    """The last is what has been typed of the word at the cursor, and may be empty."""
    *whole, last = split_arg_string(f"{line}_")
    return [*whole, last[:-1]]


@add_completion_class
class _Bash(_WholeWords, BashComplete):
    """bash breaks its own words at : and =, and replaces only the last piece, which is $2."""

    source_template = """\
%(complete_func)s() {
    local kind value
    COMPREPLY=()
    while IFS=, read -r kind value; do
        case $kind in
            dir) compopt -o dirnames ;;
            file) compopt -o default ;;
            plain) COMPREPLY+=("$value") ;;
        esac
    done < <(COMP_LINE=${COMP_LINE:0:COMP_POINT} COMP_PIECE=$2 %(complete_var)s=bash_complete \\
        "${1/#\\~\\//$HOME/}")
    if [[ ${COMPREPLY[0]-} == *[:/] ]]; then compopt -o nospace; fi
}
complete -F %(complete_func)s %(prog_name)s
"""

    def get_completion_args(self) -> tuple[list[str], str]:
        _, *args, incomplete = _words(os.environ["COMP_LINE"])
        return args, incomplete

    def format_completion(self, item: CompletionItem) -> str:
        kept = os.environ["COMP_LINE"].removesuffix(os.environ["COMP_PIECE"])
        value: str = item.value[len(_words(kept)[-1]) :]
        if kept.endswith("'"):
            return f"{item.type}," + value.replace("'", r"'\''")
        special = r'[$`"\\]' if kept.endswith('"') else r"[^\w@%+=:,./-]"
        return f"{item.type}," + re.sub(special, r"\\\g<0>", value)


@add_completion_class
class _Zsh(_WholeWords, ZshComplete):
    # No space follows `grbl:` or a folder.
    source_template = ZshComplete.source_template.replace(
        "compadd -U -V unsorted -a completions",
        "compadd -U -V unsorted -- ${completions:#*[:/]}\n"
        "        compadd -U -V unsorted -S '' -- ${(M)completions:#*[:/]}",
    )


@add_completion_class
class _Fish(_WholeWords, FishComplete):
    pass


_SHELLS = {shell.name: shell for shell in (_Bash, _Zsh, _Fish)}


@command
@click.argument("shell", metavar="SHELL", type=click.Choice(_SHELLS))
def completion(shell: str) -> None:
    """Print the script that makes Tab complete inkd's commands.

    SHELL is bash, zsh or fish. Run its line below once, and open a new terminal. In zsh, the
    script must come after compinit.

    Examples:
      inkd completion bash >> ~/.bashrc
      inkd completion zsh >> ~/.zshrc
      inkd completion fish > ~/.config/fish/completions/inkd.fish
    """
    root = click.get_current_context().find_root().command
    click.echo(_SHELLS[shell](root, {}, "inkd", "_INKD_COMPLETE").source())
