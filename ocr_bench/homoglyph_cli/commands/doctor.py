import click


@click.command("doctor")
def command() -> None:
    """Show which engines, fonts, extras and devices are usable here. Downloads nothing.

    \b
    Example:
      homoglyph doctor
    """
    from homoglyph_bench.health import check_all

    for heading, findings in check_all():
        click.echo(heading)
        for subject, state in findings:
            click.echo(f"  {subject:12} {state}")
