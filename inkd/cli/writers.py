"""`inkd writers`: the stored hands."""

import click

from inkd.cli import offers
from inkd.cli.arguments import (
    files_argument,
    frame_options,
    json_option,
    name_argument,
    output_option,
)
from inkd.cli.batch import Outputs, for_each
from inkd.cli.command import group, option
from inkd.cli.printing import Facts, report, say
from inkd.cli.service import point_to_service_state
from inkd.cli.settings import address_options
from inkd_protocols.errors import InkError


@group
@click.pass_context
def writers(context: click.Context) -> None:
    """Manage the handwriting that neatening starts from.

    A writer's hand is kept with inkd's other state, and a running daemon follows every change.

    Examples:
      inkd writers learn Ada old-notes/*.csv
      inkd writers switch Ada
    """
    if context.invoked_subcommand != "switch":
        point_to_service_state()


@writers.command("list")
@json_option("writer")
def list_writers(as_json: bool) -> None:
    """Name each writer, with the number of words stored.

    Examples:
      inkd writers list
    """
    from inkd.store.writers import Writers

    store = Writers()
    found = store.all()
    for writer in found:
        facts = {"name": writer.name, "words": writer.words}
        report(facts, f"{writer.words:5} words  {writer.name}", as_json)
    if not found:
        say(f"no writer is stored in {store.path.parent}")


@writers.command()
@name_argument(offers.writers)
@files_argument(images=False)
@frame_options
@json_option()
def learn(name: str, files: list[str], unit_mm: float | None, flip_y: bool, as_json: bool) -> None:
    """Add the handwriting in files to a writer's hand.

    Examples:
      inkd writers learn Ada old-notes/*.csv
    """
    from inkd.formats import read_document
    from inkd.formats.document import Frame
    from inkd.pipeline.neaten_ink import words_on
    from inkd.store.writers import Writers

    store = Writers()
    store.find(name)  # a store that cannot be used fails once, before any work

    def learn_one(source: str) -> Facts:
        document = read_document(source, Frame(unit_mm, flip_y))
        if not (words := words_on(document.sheets)):
            raise InkError("; ".join(["has no handwriting to learn", *document.remarks]))
        new = store.add(name, words)
        return {"words": len(words), "new": new, "remarks": document.remarks}

    try:
        for_each(files, learn_one, as_json=as_json)
    finally:
        if not as_json and (writer := store.find(name)):
            click.echo(f"{writer.name}: {writer.words} words")


@writers.command()
@name_argument(offers.writers)
@output_option("An .svg file.")
@option("--top", metavar="N", type=click.IntRange(1), default=24, help="How many words to draw.")
def show(name: str, output: str, top: int) -> None:
    """Draw a writer's commonest words.

    Each copy of a word is faint, and their mean is bold.

    Examples:
      inkd writers show Ada -o ada.svg
    """
    from inkd.beautify.clusters import commonest_clusters
    from inkd.formats.specimen import write_specimen
    from inkd.pipeline.stored_hand import recalled
    from inkd.store.writers import Writers

    outputs = Outputs([], output, None, [".svg"])
    store = Writers()
    writer = store.require(name)
    words = [recalled(word) for word in store.words(writer)]
    if not (clusters := commonest_clusters(words, top)):
        raise InkError(f"{writer.name} has not yet written any word twice")
    path = outputs.prepare("hand")
    write_specimen(f"{writer.name}: the commonest of {len(words)} words", clusters, path)


@writers.command()
@name_argument(offers.writers)
def forget(name: str) -> None:
    """Remove a writer's name and hand for good.

    Examples:
      inkd writers forget Ada
    """
    from inkd.store.writers import Writers

    store = Writers()
    writer = store.require(name)
    store.forget(writer)
    click.echo(f"Forgot {writer.name}: {writer.words} words")


@writers.command()
@name_argument(offers.writers, required=False)
@option("--nobody", is_flag=True, help="Start from nothing, and store nothing.")
@address_options
def switch(name: str | None, nobody: bool, host: str, port: int) -> None:
    """Tell the running daemon who writes next.

    A new name starts a new hand.

    Examples:
      inkd writers switch Ada
    """
    from inkd.cli.own_daemon import chosen_daemon

    if nobody == (name is not None):
        raise click.UsageError("give either a NAME or --nobody")
    chosen_daemon(host, port).command("set", settings={"writer": name})
    click.echo(f"{name or 'Nobody'} is writing")
