"""Writes down what an analyst just loaded as a pipeline."""

from pathlib import Path

from core.automation.definition import Pipeline
from core.drafts import Draft
from core.problems import Refusal
from core.text import slug
from core.workspace import Workspace


def save_pipeline(
    workspace: Workspace, draft: Draft, title: str, schedule: dict[str, str] | None
) -> Path:
    """Files from storage are read from there again. Uploaded ones get a folder to drop new files in."""
    name = slug(title)
    if not name or name in workspace.names("pipelines"):
        raise Refusal("Give the pipeline a name that no other has.")
    inputs = [
        file.origin.model_dump() if file.origin else {"url": f"{name}/"}
        for file in draft.last_loaded
    ]
    settings: dict[str, object] = {
        "inputs": [given for at, given in enumerate(inputs) if given not in inputs[:at]],
        "schedule": schedule,
        "target": draft.directory_target if draft.is_directory else draft.target,
    }
    if draft.declaration and not draft.is_directory:
        # A pipeline has no recipe, so columns mapped by hand become aliases.
        fields = [
            field.changed(
                aliases=sorted(
                    {
                        *field.aliases,
                        *(
                            header
                            for file in draft.last_loaded
                            for header in file.recipe.columns.get(field.name, [])
                        ),
                    }
                )
            )
            for field in draft.declaration.fields
        ]
        settings["dataset"] = draft.declaration.changed(fields=fields)
    pipeline = Pipeline.checked(settings, "The pipeline")
    for file in draft.last_loaded:
        if not file.origin:
            safe_name = (
                f"{slug(Path(file.name).stem) or file.id}.{slug(Path(file.name).suffix) or 'csv'}"
            )
            workspace.write(f"pipelines/{name}/{safe_name}", file.as_input(workspace).file.read())
    return workspace.save(f"pipelines/{name}.toml", pipeline)
