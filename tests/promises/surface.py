"""Lists the public surface from the code. `python -m tests.promises.surface` adds what is new."""

import asyncio
import inspect
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from kernel_stub.http.routes import Api
from tests.story import Story
from vyre_planner import host
from vyre_planner.manifest import read_manifest
from vyre_planner.surfaces import deck
from vyre_planner.surfaces.cli.app import planner

LISTED = Path(__file__).with_name("surface.txt")
MODULES = ("planner", "notify", "ical")


def _arguments(function):
    """Names, order and defaults: what a caller depends on."""
    signature = inspect.signature(function)
    bare = [one.replace(annotation=one.empty) for one in signature.parameters.values()]
    return signature.replace(parameters=bare, return_annotation=signature.empty)


def _members(name, value):
    if inspect.isfunction(value):
        yield f"python {name}{_arguments(value)}"
        return
    yield f"python {name}"
    for owner in value.__mro__ if inspect.isclass(value) else ():
        if owner.__module__.startswith(("vyre_planner", "kernel_stub")):
            for member in {*vars(owner), *inspect.get_annotations(owner)}:
                if not member.startswith("_"):
                    found = getattr(value, member, None)
                    yield from _members(f"{name}.{member}", getattr(found, "__func__", found))


def _python():
    for package in ("kernel_stub", "vyre_planner", "vyre_planner.notify"):
        module = import_module(package)
        for name in module.__all__:
            yield from _members(f"{package}.{name}", getattr(module, name))
    for name, value in vars(host).items():
        if inspect.isclass(value) and value.__module__ == host.__name__:
            yield from _members(f"vyre_planner.host.{name}", value)


def _flags(command):
    options = [one for one in command.params if isinstance(one, click.Option) and not one.hidden]
    return {flag for option in options for flag in option.opts + option.secondary_opts}


def _commands(command, words, everywhere=frozenset()):
    yield f"command {words}"
    yield from (f"command {words} {flag}" for flag in _flags(command) - everywhere)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            verb = command.get_command(context, name)
            yield from _commands(verb, f"{words} {name}", _flags(planner))


def _tools(kernel):
    for tool in kernel.tools():
        yield f"tool {tool['name']}"
        yield from (f"tool {tool['name']} {name}" for name in tool["input_schema"]["properties"])


def _routes(kernel):
    space = kernel._space
    own = [route for parts in space.modules.values() for make in parts.routes for route in make()]
    for route in (*Api(space, None).routes(), *own, *deck.mount(kernel)):
        if ":path}" not in route.path and not route.path.startswith("/deck/"):
            yield from (f"route {method} {route.path}" for method in route.methods - {"HEAD"})


async def surface(story):
    types = (await story.call("records.types"))["types"]
    return {
        *_python(),
        *_commands(planner, "planner"),
        *_tools(story.kernel),
        *_routes(story.kernel),
        *(f"event {event}" for name in MODULES for event in read_manifest(name).get("events", ())),
        *(f"record {t['name']}.{field}" for t in types if not t["system"] for field in t["fields"]),
    }


def listed():
    return set(LISTED.read_text("utf-8").splitlines())


async def main():
    with TemporaryDirectory() as home:
        story = await Story(home).start()
        lines = await surface(story) | listed()
        await story.stop()
    LISTED.write_text("".join(f"{line}\n" for line in sorted(lines)), "utf-8")


if __name__ == "__main__":
    asyncio.run(main())
