"""validate.py FOLDER FILE...

Validates each JSON file against the schema in FOLDER for its command, or else for its name. The schemas
let later versions add keys and names, so this also fails where a file has a key, or a name among
"examples", that they do not describe.
"""
import json
import pathlib
import sys

from jsonschema import Draft202012Validator


def close(schema, place="#"):
    """Forbids what the schema does not mention."""
    for key, part in schema.get("properties", {}).items():
        assert "description" in part or "$ref" in part, f"{place}/{key} has no description"
    for group in "properties", "$defs":
        for key, part in schema.get(group, {}).items():
            close(part, f"{place}/{key}")
    for part in schema.get("items"), schema.get("additionalProperties"), *schema.get("anyOf", []):
        assert part is not False, f"{place} would refuse a later key"
        if part:
            close(part, place)
    if "properties" in schema:
        schema["additionalProperties"] = False
    if "examples" in schema:
        schema["enum"] = [*schema["examples"], None]


def problems(folder, path):
    output = json.loads(path.read_text())
    name = output.get("command", path.stem)
    schema = json.loads((folder / f"{name}.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    close(schema)
    for error in Draft202012Validator(schema).iter_errors(output):
        error = max(error.context or [error], key=lambda cause: cause.validator != "type" or len(cause.path))
        place = "/".join("*" if isinstance(step, int) else step for step in error.absolute_path)
        yield f"{name}: /{place}: {error.message[:300]}"


folder, *paths = map(pathlib.Path, sys.argv[1:])
found = {problem: path for path in paths for problem in problems(folder, path)}
sys.exit("\n".join(f"{problem} (in {path.name})" for problem, path in found.items()) or not paths)
