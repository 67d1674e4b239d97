import click


@click.command("data")
@click.argument("names", nargs=-1, type=click.Choice(["geonames", "moea", "fonts", "ids"], case_sensitive=False))
@click.option("--mirror", metavar="URL", help="Fetch from this copy of the cache, not from the publishers.")
@click.option("--refresh", is_flag=True, help="Fetch again what is already in the cache.")
def command(names: tuple[str, ...], mirror: str | None, refresh: bool) -> None:
    """Fetch name lists, fonts and the IDS table into the cache. With no name, list them and fetch nothing.

    Set HOMOGLYPH_CACHE to move the cache.

    \b
    Example:
      homoglyph data geonames fonts
    """
    from homoglyph_synth.downloads import DOWNLOADS, cached_files, fetch

    for name in names:
        for path in fetch(name, mirror=mirror, refresh=refresh):
            click.echo(path)
        click.echo(f"Credit: {DOWNLOADS[name].credit}", err=True)
    for name, download in () if names else DOWNLOADS.items():
        files = cached_files(name)
        state = f"in {files[0].parent}" if all(path.exists() for path in files) else "not fetched"
        click.echo(f"{name:9}{download.what}: {state}\n{'':9}{download.credit}")
