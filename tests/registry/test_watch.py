from app.registry.watch import watch
from tests.registry.folders import ARITHMETIC, SELFIES, loaded, write


class Script:
    """Stands in for the stop event: each wait makes the next edit and records what is served."""

    def __init__(self, folder, registry, edits):
        self.folder, self.registry, self.edits = folder, registry, list(edits)
        self.served = []

    def wait(self, _):
        self.served.append(self.registry.get("a").model)
        if not self.edits:
            return True
        write(self.folder, self.edits.pop(0))
        return False


def test_an_edit_is_served_once_the_files_stand_still(tmp_path):
    registry = loaded(write(tmp_path, {"a.json": ARITHMETIC}))
    script = Script(tmp_path, registry, [{"a.json": SELFIES}, {"a.json": SELFIES + "\n"}, {}])
    watch(registry, script)
    assert script.served == ["BPE", "BPE", "BPE", "WordLevel"]


def test_an_edit_made_before_watching_began_is_not_missed(tmp_path):
    registry = loaded(write(tmp_path, {"a.json": ARITHMETIC}))
    write(tmp_path, {"a.json": SELFIES})
    watch(registry, Script(tmp_path, registry, [{}]))
    assert registry.get("a").model == "WordLevel"
