#!/usr/bin/env python3
"""List the flags and variables of an engine's release that the catalog in checks/settings/ lacks.

The source is parsed, and never imported or run. Each line of output is `name` or `name=default`, as the catalog
writes it. The exit code is 1 if anything is missing.
"""

import argparse
import ast
import re
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

CATALOG = Path(__file__).resolve().parent.parent / "checks" / "settings"
PLAIN_VALUE = re.compile(r"[\w.+-]{1,24}")
READS_VARIABLE = re.compile(r"env|^get$", re.IGNORECASE)

# Names, with their defaults where the source gives a plain one.
Found = Iterator[tuple[str, str | None]]


@dataclass(frozen=True)
class Layout:
    """Where an engine defines its settings. Paths are glob patterns, and the rest are regular expressions."""

    sources: tuple[str, ...]
    parsers: tuple[str, ...]
    configs: tuple[str, ...]
    flag_classes: str
    variables: str
    separator: str = "-"


LAYOUTS = {
    "vllm": Layout(
        sources=("vllm/*",),
        parsers=("vllm/engine/arg_utils.py", "vllm/entrypoints/*/cli_args.py"),
        configs=("vllm/config/*",),
        flag_classes="(Base)?FrontendArgs",
        variables="VLLM_[A-Z0-9_]+",
    ),
    "sglang": Layout(
        sources=("sglang/srt/*", "sglang/kernels/*", "sglang/jit_kernel/*"),
        parsers=("sglang/srt/server_args.py", "sglang/srt/arg_groups/fields/*"),
        configs=(),
        flag_classes=".*",
        variables="SGL(ANG)?_[A-Z0-9_]+",
    ),
    "trtllm": Layout(
        sources=("tensorrt_llm/*",),
        parsers=("tensorrt_llm/commands/serve.py", "tensorrt_llm/llmapi/llm_args.py"),
        configs=("tensorrt_llm/llmapi/llm_args.py",),
        flag_classes="(Base|Torch)LlmArgs",
        variables="(TLLM|TRTLLM)_[A-Z0-9_]+",
        separator="_",
    ),
    "atom": Layout(
        sources=("atom/*",),
        parsers=("atom/model_engine/arg_utils.py", "atom/entrypoints/openai/api_server.py"),
        configs=(),
        flag_classes="",
        variables="ATOM_[A-Z0-9_]+",
    ),
}


def matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def read_sources(release: Path, layout: Layout) -> dict[str, bytes]:
    """The Python files of a wheel or a checkout, by their paths in it."""
    if release.is_dir():
        paths = {path.relative_to(release).as_posix(): path for path in release.rglob("*.py")}
        return {name: path.read_bytes() for name, path in paths.items() if matches(name, layout.sources)}
    with zipfile.ZipFile(release) as wheel:
        return {
            name: wheel.read(name)
            for name in wheel.namelist()
            if name.endswith(".py") and matches(name, layout.sources)
        }


def keyword(call: ast.Call, name: str) -> ast.expr | None:
    return next((given.value for given in call.keywords if given.arg == name), None)


def last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def strings(nodes: list[ast.expr]) -> list[str]:
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]


def plain(node: ast.expr | None) -> str | None:
    """A literal, or the default in a call such as `Field(default=1)` or `EnvBool(False)`."""
    if isinstance(node, ast.Call):
        return plain(keyword(node, "default") or next(iter(node.args), None))
    try:
        value = ast.literal_eval(node) if node else None
    except ValueError:
        return None
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return text if value is not None and PLAIN_VALUE.fullmatch(text) else None


def fields(definition: ast.ClassDef) -> Iterator[tuple[str, ast.AnnAssign]]:
    for node in definition.body:
        if not isinstance(node, ast.AnnAssign) or not isinstance(node.target, ast.Name):
            continue
        if node.target.id[0].islower() and not re.search(r"no_cli=True|init=False|ClassVar", ast.unparse(node)):
            yield node.target.id, node


def classes(trees: list[ast.Module]) -> dict[str, ast.ClassDef]:
    return {node.name: node for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)}


def nested_keys(name: str, field: ast.AnnAssign, configs: dict[str, ast.ClassDef], depth: int = 2) -> Found:
    """The dotted keys of a flag whose value is a config class."""
    is_internal = "SkipValidation" in ast.unparse(field.annotation)
    for part in ast.walk(field.annotation):
        if depth and not is_internal and isinstance(part, ast.Name) and part.id in configs:
            for key, inner in fields(configs[part.id]):
                yield f"{name}.{key}", plain(inner.value)
                yield from nested_keys(f"{name}.{key}", inner, configs, depth - 1)


def flags(parsers: list[ast.Module], config_trees: list[ast.Module], layout: Layout) -> Found:
    configs = classes(config_trees)
    declared = defaultdict[str, list[ast.AnnAssign]](list)
    for own in [*classes(parsers).values(), *configs.values()]:
        for key, field in fields(own):
            declared[key].append(field)
    for own in classes(parsers).values():
        for key, field in fields(own) if re.fullmatch(layout.flag_classes, own.name) else ():
            name = key.replace("_", layout.separator)
            spellings = re.findall(r"'--([\w-]+)'", ast.unparse(field.annotation))
            for spelling in spellings if "cli_name=" in ast.unparse(field.annotation) else [name, *spellings]:
                yield spelling, plain(field.value)
            yield from nested_keys(name, field, configs)
    for call in (node for tree in parsers for node in ast.walk(tree) if isinstance(node, ast.Call)):
        if last_name(call.func) in ("add_argument", "option"):
            is_switch = plain(keyword(call, "action")) == "store_true" or plain(keyword(call, "is_flag")) == "true"
            for flag in (text for text in strings(call.args) if text.startswith("--")):
                name, key = re.sub("[-_]", layout.separator, flag[2:]), flag[2:].replace("-", "_")
                defaults = {plain(field.value) for field in declared[key]} | {plain(keyword(call, "default"))}
                defaults -= {None, key}
                yield name, "false" if is_switch else defaults.pop() if len(defaults) == 1 else None
                for field in declared[key]:
                    yield from nested_keys(name, field, configs)


def variables(tree: ast.Module, is_registry: bool, layout: Layout) -> Found:
    """What a file reads from the environment, and what an engine's `envs.py` or `environ.py` declares."""
    for node in ast.walk(tree):
        found: list[tuple[str, ast.expr | None]] = []
        if isinstance(node, ast.Call) and READS_VARIABLE.search(last_name(node.func)):
            default = keyword(node, "default") or next(iter(node.args[1:]), None)
            found = [(name, default) for name in strings(node.args[:1])]
        elif isinstance(node, ast.Subscript) and last_name(node.value) == "environ":
            found = [(name, None) for name in strings([node.slice])]
        elif is_registry and isinstance(node, ast.AnnAssign):
            found = [(ast.unparse(node.target), node.value)]
        elif is_registry and isinstance(node, ast.Assign):
            found = [(ast.unparse(node.targets[0]), node.value)]
        for name, value in found:
            if re.fullmatch(layout.variables, name):
                # The second argument may be the variable's older name.
                yield name, None if re.fullmatch(layout.variables, plain(value) or "") else plain(value)


def settings(release: Path, layout: Layout) -> dict[str, str | None]:
    trees, found = {}, dict[str, str | None]()
    for path, source in read_sources(release, layout).items():
        if matches(path, layout.parsers + layout.configs) or re.search(f"[\"']{layout.variables}".encode(), source):
            trees[path] = ast.parse(source, path)
    parsers, configs = (
        [tree for path, tree in trees.items() if matches(path, globs)] for globs in (layout.parsers, layout.configs)
    )
    if not parsers:
        raise ValueError(f"it has none of {', '.join(layout.parsers)}")
    registries = {path for path in trees if path.endswith(("/envs.py", "/environ.py"))}
    in_order = sorted(trees, key=lambda path: path not in registries)
    sources = [
        flags(parsers, configs, layout),
        *(variables(trees[path], path in registries, layout) for path in in_order),
    ]
    for name, default in (setting for source in sources for setting in source):
        found[name] = found.get(name) or default
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=LAYOUTS)
    parser.add_argument("release", type=Path, help="a wheel, or the folder that holds the engine's package")
    args = parser.parse_args()
    try:
        found = settings(args.release, LAYOUTS[args.engine])
    except (OSError, SyntaxError, ValueError, zipfile.BadZipFile) as error:
        parser.error(f"cannot read {args.release}: {error}")
    catalog = re.sub(r"#.*", "", (CATALOG / f"{args.engine}.yml").read_text(encoding="utf-8"))
    listed = set(re.findall(r"[\w.-]+", catalog))
    missing = sorted(name for name in found if name not in listed)
    for name in missing:
        print(name if found[name] is None else f"{name}={found[name]}")
    print(f"{len(missing)} of {len(found)} settings are not in the catalog", file=sys.stderr)
    return int(bool(missing))


if __name__ == "__main__":
    sys.exit(main())
