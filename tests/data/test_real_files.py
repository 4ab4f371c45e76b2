"""Real files from other tools and databases."""

import gzip
import shutil
from collections import defaultdict

import pandas as pd
import pytest

from goforest.data import load_dataset
from goforest.data.annotations.reading import read_annotations
from goforest.data.ontology.obo import read_ontology
from goforest.errors import InputError

WORM, YEAST = "annotations/worm_wb_2019.gaf.gz", "annotations/yeast_sgd_2025-01.gaf.gz"


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return str(tmp_path_factory.mktemp("parsed"))


@pytest.fixture(autouse=True)
def parse_ontologies_once(offline, cache, monkeypatch):
    monkeypatch.setenv("GOFOREST_DATA", cache)


@pytest.mark.parametrize(
    ("name", "genes", "terms", "first"),
    [
        ("biomart_human_goslim.txt", 525, 139, "ENSG00000215397"),
        ("eggnog_MGYG000500002.tsv", 578, 2113, "MGYG000500002_01541"),
        ("enrichr_GO_BP_2021.gmt", 14937, 6036, "SDF2L1"),
        ("gene2go_excerpt_old.gz", 6, 48, "2683"),
        ("human_2025-02_excerpt.gaf", 6, 9, "A0A024RBG1"),
        ("human_headerless_excerpt.gaf", 91, 7, "O14733"),
        ("interproscan_ERZ1049444.tsv", 92, 175, "ERZ1049444_172_63"),
        ("interproscan_ips_out.tsv", 27, 74, "ERZ477576.7-NODE-7-length-64890-cov-13.9479_16"),
        ("pombe_excerpt_v1.2.gpad", 753, 310, "SPAC25B8.17"),
        ("topgo_geneid2go.map", 100, 398, "068724"),
        ("uniprot_yeast_go_bp.tsv", 5300, 2875, "A0A0B7P3V8"),
        ("wikipathways-20201010-Homo_sapiens.gmt", 7530, 634, "574413"),
        ("worm_wb_2019.gaf.gz", 14188, 6675, "WBGene00000001"),
        ("yeast_uniprot_2025-12.gaf.zip", 6024, 6022, "A0A023PYF4"),
    ],
)
def test_annotation_files(shared, name, genes, terms, first):
    annotations = read_annotations(shared / "annotations" / name)
    links = annotations.links
    assert (links["gene"].nunique(), links["term"].nunique(), annotations.genes["id"][0]) == (
        genes,
        terms,
        first,
    )


@pytest.mark.parametrize(
    ("name", "release", "part_of"),
    [
        ("go_2024-09-08.obo.gz", "2024-09-08", 7471 - 843),
        ("go_2016-10-25.DERIVED-is_a-only.obo.gz", "2016-10-25", 0),
    ],
)
def test_ontologies(shared, name, release, part_of):
    ontology = read_ontology(shared / "ontology" / name)
    assert (ontology.release, (ontology.edges["relation"] == "part_of").sum()) == (release, part_of)


def test_what_is_no_whole_ontology(shared, tmp_path):
    with pytest.raises(InputError, match="maps ECO IDs to GO evidence codes"):
        read_ontology(shared / "ontology/gaf-eco-mapping-derived.txt")
    with gzip.open(shared / "ontology/go-basic_2021-12-15.obo.gz") as whole:
        (tmp_path / "go.obo").write_bytes(whole.read(1_000_000))
    with pytest.raises(InputError, match="cut off"):
        read_ontology(tmp_path / "go.obo")


def test_a_slim_gathers_the_annotations_below_its_terms(shared):
    options = {"labels": shared / "labels/yeast_AQrich_list.txt", "annotations": shared / YEAST}
    slim = load_dataset(ontology=shared / "ontology/goslim_generic_2026-01-23.obo", **options)
    sizes = [dataset.report.terms.set_index("term")["genes"] for dataset in (slim, load_dataset(**options))]
    assert 50 < slim.X.shape[1] < 142
    assert sizes[0]["GO:0006281"] == sizes[1]["GO:0006281"] > 200  # DNA repair
    assert (slim.y == "yeast_AQrich_list").sum() == 10


def test_genage_worm_genes(shared):
    options = {"labels": shared / "labels/genage_models.csv", "annotations": shared / WORM}
    with pytest.raises(InputError, match="several organisms"):
        load_dataset(**options)
    dataset = load_dataset(
        where=["organism=Caenorhabditis elegans"], outcome="longevity influence", **options
    )
    assert pd.Series(dataset.y).value_counts().to_dict() == {"Anti-Longevity": 499, "Pro-Longevity": 258}


def test_deseq2_worm_table(shared):
    dataset = load_dataset(labels=shared / "labels/deseq2_worm_writecsv.csv", annotations=shared / WORM)
    assert len(dataset.y) >= 12_500
    with pytest.raises(InputError, match=r"no hits.* is 1.17 in size, and the threshold is 2"):
        load_dataset(
            labels=shared / "labels/deseq2_worm_writecsv.csv", annotations=shared / WORM, de_log_fold=2
        )


def test_other_label_files(shared):
    with pytest.raises(InputError, match=r"No gene .* look like TRINITY_DN2464"):
        load_dataset(labels=shared / "labels/edger_trinity_writetable.DE_results")
    ageing = load_dataset(lists={"ageing": shared / "labels/genage_human.csv"})
    assert (ageing.y == "ageing").sum() >= 305
    palmer = load_dataset(
        labels=shared / "labels/palmer_TablesS3-S6_Overexpressed.xlsx", sheet="TableS4-Over.Brain"
    )
    # The sheet has 787 genes with a p-value below 0.05, of which 147 have an FDR below it.
    assert (palmer.y == "significant").sum() == 147
    assert {"SEPTIN4", "SEPTIN9", "GFAP"} <= set(
        palmer.report.genes.query("`class` != 'background'")["symbol"]
    )


@pytest.mark.parametrize(
    ("name", "options", "task", "shape"),
    [
        ("wpbc", {"drop": ["time"]}, "classes", (198, 32)),
        ("saheart", {"outcome": "chd"}, "classes", (462, 9)),
        ("parkinsons", {}, "classes", (195, 22)),
        ("bloodbrain", {"outcome": "logBBB"}, "numbers", (207, 134)),  # one compound is listed twice
        ("prostate", {"outcome": "lpsa", "drop": ["train"]}, "numbers", (97, 8)),
        ("nki70", {"outcome": "time", "event": "event"}, "survival", (144, 77)),
        ("gbsg2", {"outcome": "time", "event": "cens"}, "survival", (686, 10)),
    ],
)
def test_tables(shared, name, options, task, shape):
    dataset = load_dataset(matrix=shared / "tabular" / f"{name}.csv", **options)
    assert (dataset.task, dataset.X.shape) == (task, shape)


def test_yeast_terms_equal_those_of_goatools(shared, tmp_path, study):
    """goatools differs in two ways: it counts `does_NOT_enable`, and it does not follow replaced_by."""
    from goatools.anno.gaf_reader import GafReader
    from goatools.godag.go_tasks import get_go2ancestors
    from goatools.obo_parser import GODag

    obo, gaf = shared / "ontology/go-basic_2021-12-15.obo.gz", shared / YEAST
    for packed in (obo, gaf):
        with gzip.open(packed) as source, (tmp_path / packed.stem).open("wb") as target:
            shutil.copyfileobj(source, target)
    dag = GODag(str(tmp_path / obo.stem), {"relationship", "replaced_by"}, load_obsolete=True, prt=None)
    direct = defaultdict(set)
    for row in GafReader(str(tmp_path / gaf.stem), prt=None).associations:
        if not {"NOT", "does_not_enable"} & {q if q == "NOT" else q.lower() for q in row.Qualifier}:
            direct[row.DB_ID] |= {row.GO_ID} if row.Evidence_Code != "ND" and row.GO_ID in dag else set()

    genes = list(direct)
    for relations in (("is_a", "part_of"), ("is_a",)):
        above = get_go2ancestors(set(dag.values()), set(relations[1:]))
        expected = {}
        for gene, terms in direct.items():
            live = {dag[term].replaced_by if dag[term].is_obsolete else dag[term].id for term in terms} - {""}
            if live:
                expected[gene] = {int(t[3:]) for term in live for t in {term, *above.get(term, ())}}
        lists = {"a": genes[::2], "b": genes[1::2]}
        dataset = study.load(
            lists=lists, background="none", annotations=gaf, ontology=obo, relations=relations
        )
        assert study.terms(dataset) == expected
        assert len(expected) > 6800


def test_genes_of_another_species_are_not_taken_for_human(shared):
    with pytest.raises(InputError, match="probably of another species"):
        load_dataset(labels=shared / "labels/deseq2_worm_writecsv.csv")
    file = shared / "labels/genage_models.csv"
    mouse = load_dataset(labels=file, where=["organism=Mus musculus"], outcome="longevity influence")
    assert mouse.sources[1].name == "built-in mouse GO annotations"
    genes = pd.read_csv(file).query("organism == 'Saccharomyces cerevisiae'")["symbol"]
    with pytest.raises(InputError, match="do not seem to be human genes"):
        load_dataset(lists={"ageing": genes})
