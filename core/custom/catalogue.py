"""The datasets that this workspace has loaded, and where each went."""

from core.custom.declaration import Declaration
from core.document import Document
from core.text import slug
from core.warehouse.user_table import TableTarget
from core.workspace import Workspace


class LoadedDataset(Document):
    dataset: Declaration
    target: TableTarget


def remember(workspace: Workspace, loaded: LoadedDataset) -> None:
    workspace.save(f"datasets/{slug(loaded.dataset.name) or 'dataset'}.toml", loaded)


def loaded_datasets(workspace: Workspace) -> dict[str, LoadedDataset]:
    found = (
        workspace.open(f"datasets/{name}.toml", LoadedDataset)
        for name in workspace.names("datasets")
    )
    return {loaded.dataset.name: loaded for loaded in found if loaded}
