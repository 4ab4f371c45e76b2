"""The option that moves a command's forests to a Dask cluster."""

import logging

import click


def _connect(context: click.Context, _option: click.Parameter, address: str | None) -> None:
    if address and not context.resilient_parsing:
        from goforest.stats.parallel import on_cluster

        # It logs a traceback for each lost connection.
        logging.getLogger("distributed.client").disabled = True
        context.with_resource(on_cluster(address))


scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    callback=_connect,
    expose_value=False,
    help="Grow the forests on this Dask cluster, such as tcp://127.0.0.1:8786. The results are the same.",
)
