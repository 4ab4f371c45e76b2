"""A small ontology with its annotations, and a local server for downloads."""

import contextlib
import http.server
import threading

# A small ontology: two branches of BP under one root, a part_of edge, and each kind of retired term.
OBO = """format-version: 1.2
data-version: releases/2020-01-01

[Term]
id: GO:0000001
name: root
namespace: biological_process

[Term]
id: GO:0000002
name: growth
namespace: biological_process
def: "Getting \\"bigger\\"." [PMID:1]
alt_id: GO:0000020
is_a: GO:0000001 ! root

[Term]
id: GO:0000003
name: death
namespace: biological_process
is_a: GO:0000001 {source="x"} ! root

[Term]
id: GO:0000004
name: a step of growth
namespace: biological_process
is_a: GO:0000001
relationship: part_of GO:0000002 ! growth
relationship: regulates GO:0000003
relationship: has_part GO:0000003
intersection_of: GO:0000003

[Term]
id: GO:0000005
name: binding
namespace: molecular_function

[Term]
id: GO:0000006
name: obsolete dying
namespace: biological_process
is_obsolete: true
replaced_by: GO:0000003
replaced_by: GO:0000005

[Term]
id: GO:0000007
name: obsolete vague
namespace: biological_process
is_obsolete: true
consider: GO:0000002

[Typedef]
id: part_of
name: part of
"""


def gaf_row(gene, term, *, symbol=None, qualifier="involved_in", evidence="IDA", synonyms="", **more):
    db, kind, taxon = more.get("db", "DB"), more.get("kind", "gene"), more.get("taxon", 1)
    symbol = f"sym{gene}" if symbol is None else symbol
    cells = [db, gene, symbol, qualifier, f"GO:{term:07}", "PMID:1", evidence, "", "P", "a name", synonyms]
    return "\t".join([*cells, kind, f"taxon:{taxon}", "20200101", "DB", "", ""])


class Study:
    """Genes G0 to G39: the even ones are class a and grow, the odd ones are class b and die."""

    row = staticmethod(gaf_row)

    def __init__(self, folder):
        self.folder = folder
        self.gaf = [gaf_row(f"G{i}", 2 + i % 2) for i in range(40)]
        self.labels = [f"G{i},{'ab'[i % 2]}" for i in range(40)]
        self.obo = OBO

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def gaf_text(self):
        return "\n".join(["!gaf-version: 2.2", "!date-generated: 2021-02-03", *self.gaf, ""])

    def options(self, **options):
        defaults = {"min_genes": 1, "ontology": self.write("small.obo", self.obo)}
        if not {"annotations", "organism"} & options.keys():
            defaults["annotations"] = self.write("small.gaf", self.gaf_text())
        if not {"labels", "lists"} & options.keys():
            defaults["labels"] = self.write("small.csv", "\n".join(["gene,class", *self.labels]))
        return defaults | options

    def load(self, **options):
        from goforest.data import load_dataset

        return load_dataset(**self.options(**options))

    @staticmethod
    def terms(dataset):
        """Each gene's GO terms, as numbers."""
        table = dataset.gene_table()
        return {
            gene: {int(term[3:]) for term in terms.split(";") if term}
            for gene, terms in zip(table["gene"], table["terms"], strict=True)
        }

    @staticmethod
    def classes(dataset):
        return dict(zip(dataset.genes["gene"], dataset.y.tolist(), strict=True))

    @staticmethod
    def fates(dataset):
        """What became of the rows of data that were not used. Titles, comments and totals are not data."""
        rows = dataset.report.genes
        rows = rows[
            ~rows["detail"].str.fullmatch(r"row \d+: (above the table|a (comment|repeated header|total))")
        ]
        return dict(rows.loc[rows["status"] != "used", ["gene", "status"]].to_numpy().tolist())

    @staticmethod
    def notes(dataset):
        return " ".join(note.text for note in dataset.report.notes)


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.requests.append(self.path)
        body = site.files.get(self.path)
        if site.mode == "403" or "python" in self.headers["User-Agent"].lower():
            return self.send_error(403)
        if body is None:
            return self.send_error(404)
        self.send_response(200)
        if site.mode != "cut without length":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body[: len(body) // 2] if site.mode.startswith("cut") else body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def local_site():
    """A stand-in for the download sites. Like GO's, it refuses Python's default user agent."""
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.mode = {}, [], "ok"
        base = f"http://127.0.0.1:{server.server_port}"
        server.environment = {
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
            "GOFOREST_PAPER_URL": f"{base}/paper/",
            "GOFOREST_GAF_URL": f"{base}/gaf",
            "GOFOREST_GENE_INFO_URL": f"{base}/gene_info",
            "GOFOREST_OBO_URL": f"{base}/go-basic.obo",
        }
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
