"""What column names mean. The patterns match a name's `key`."""

import re

_DATABASES = (
    "ensembl|ens|ensg|entrez|entrezgene|ncbi|ncbigene|uniprot|uniprotkb|swissprot|refseq|hgnc|mgi|rgd|sgd|tair"
    "|zfin|wormbase|wb|flybase|fb|pombase|agi"
)
IDENTIFIER = re.compile(
    rf"({_DATABASES})(gene|protein)?(id|accession|acc)?s?|(gene|protein|transcript|geneproduct)?(stable)?"
    r"(id|identifier|accession)s?(version)?|query(name)?|entry|orf|locus(tag|id)?|systematicname|fbgn|wbgene"
    r"|seq(uence)?(name|id)|dbobjectid|ncbigeneformerlyentrezgeneid|rownames?|(target|feature|row)id"
)
SYMBOL = re.compile(
    rf"({_DATABASES}|official|approved|external|dbobject|my)?(gene)?symbols?|(external|my)?genes?(names?)?(primary)?"
    r"|genelist|proteins?|preferredname|standardname"
)
SYNONYM = re.compile(r"(external|gene)?(synonyms?|alias(es)?)|genenames(orderedlocus|orf|synonym)|entryname")
SAMPLE = re.compile(
    r"(sample|patient|subject|case|instance|row|record)(id|name|no|number)?|name|index|indexlevel0"
)
CLASS = re.compile(
    r"(gene|true)?(class|label|group|cluster|category|outcome|target|phenotype|direction|regulation|status"
    r"|module|response|diagnosis|condition)(e?s|name|label|id)?|y|diffexpressed|deg?"
)
NUMBERED_CLASS = re.compile(
    r".*(cluster|module|leiden|louvain|kmeans|community|snnres).*|(gene|true)?(class|label|group|category)(es|s|id|no|number)?"
)
REMARKS = re.compile(r"(remark|comment|note|description)s?")
ORGANISM = re.compile(r"organism|species|taxon(id)?|taxid")
LOG_FOLD = re.compile(r"(avg)?log2?(fc|foldchange)|lfc")
ADJUSTED_P = re.compile(r"padj|fdr|adjp(val(ue)?)?|pvaladj|padjust(ed)?|adjustedp(val(ue)?)?|qval(ue)?")
_ANY = (
    IDENTIFIER,
    SYMBOL,
    SYNONYM,
    CLASS,
    ORGANISM,
    LOG_FOLD,
    ADJUSTED_P,
    re.compile(r"go(term|id)?s?|name"),
)


def key(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return "".join(filter(str.isalnum, name.casefold()))


def named(columns: list[str], *patterns: re.Pattern[str]) -> list[str]:
    """The columns whose name fits a pattern, those of the first pattern first."""
    keys = [key(column) for column in columns]
    fits = (
        name for pattern in patterns for name, k in zip(columns, keys, strict=True) if pattern.fullmatch(k)
    )
    return list(dict.fromkeys(fits))


def is_column_name(cell: str) -> bool:
    """Whether a cell is one of the usual names of a column. Single letters are more often data."""
    return len(name := key(cell)) > 1 and any(pattern.fullmatch(name) for pattern in _ANY)
