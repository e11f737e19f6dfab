import queryworth as qw
from queryworth.demo.plan import demo_inputs
from queryworth.report.brief_words import worded_briefs


def test_the_demo_briefs_a_new_page_as_well_as_old_ones(tmp_path):
    exports, settings = demo_inputs()
    for name, content in exports.items():
        (tmp_path / name).write_bytes(content)
    briefs = {brief.job.work: brief for brief in worded_briefs(qw.plan(qw.read(tmp_path), settings=settings))}
    assert {"Improve", "Retitle", "Create"} <= set(briefs)
    assert {"The page", "The rival to beat"} <= {part.heading for part in briefs["Create"].parts}
