//! The table of known headings: what the name of a column or an array says about it.

use std::iter::repeat;

use Meaning::*;

/// What a heading stands for. Of several columns of values, the first of the earliest kind counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Meaning {
    /// The score by which search tools rank their hits.
    BitScore,
    /// Says that larger is better.
    Similarity,
    /// The value of an edge, whichever way is better.
    Weight,
    /// Says that smaller is better.
    Distance,
    /// A measure that is mostly a similarity, though its distance may go by the same name.
    Measure,
    /// No distance, but smaller is better.
    Cost,
    /// A number that comes with an edge, and could be better either way.
    Detail,
    /// A time or a duration, as its values show.
    Time,
    /// A point in time.
    Date,
    Source,
    Target,
}

/// Words, in the order in which they decide a heading of several words, such as `jaccard_dist`.
const HEADINGS: &[(Meaning, &str)] = &[
    (BitScore, "bitscore"),
    (Distance, "distance distances dist dists dissimilarity dissimilarities dissim"),
    (Similarity, "similarity similarities sim sims affinity"),
    (Cost, "evalue pvalue pval qvalue qval padj fdr rmsd rmse mse cost costs penalty loss"),
    (Cost, "divergence snps hamming levenshtein euclidean sqeuclidean manhattan braycurtis"),
    (Cost, "unifrac mahalanobis km miles"),
    (Date, "date datetime timestamp unixtime"),
    (Time, "time ts epoch when created updated modified year"),
    (Measure, "pident identity ident nident ppos ani tani gani aai tmscore alntmscore qtmscore"),
    (Measure, "ttmscore lddt jaccard tanimoto dice cosine correlation corr cor rho pearson"),
    (Measure, "spearman relatedness kinship pihat containment qcovs qcovhsp scovhsp"),
    (Measure, "probability lift pmi ppmi npmi"),
    (Weight, "weight weights w s score scores combinedscore value"),
    (Detail, "length len mismatch gapopen gaps qstart qend sstart send qlen slen qframe sframe"),
    (Detail, "mapq rank d l diff difference differences error energy duration"),
    (Detail, "minutes mins hours seconds metres meters delay latency price"),
    (Source, "source src from qseqid row i u origin point"),
    (Target, "target dst dest destination to sseqid col column neighbor neighbour exemplar j k v"),
];

/// BLAST's name for each field of a hit, and what its comments, DIAMOND, MMseqs2 and VSEARCH write.
const HIT_FIELDS: &[(&str, &str)] = &[
    ("qseqid", "query queryid qacc qaccver queryacc queryaccver querygi queryseqid qname"),
    ("sseqid", "subject target subjectid subjectids sacc saccver subjectacc subjectaccver"),
    ("sseqid", "subjectgi subjectseqid tname"),
    ("pident", "identity percentageofidenticalmatches percentidentity fident"),
    ("nident", "identical numberofidenticalmatches"),
    ("length", "alignmentlength alnlen"),
    ("mismatch", "mismatches mism numberofmismatches"),
    ("gapopen", "gapopens gapopenings opens numberofgapopenings"),
    ("qstart", "startofalignmentinquery"),
    ("qend", "endofalignmentinquery"),
    ("sstart", "tstart startofalignmentinsubject"),
    ("send", "tend endofalignmentinsubject"),
    ("evalue", "eval expect expectvalue expectedvalue"),
    ("bitscore", "bits"),
    ("qlen", "querylength querysequencelength"),
    ("slen", "tlen subjectlength subjectsequencelength"),
    ("qcovs", "querycoveragepersubject"),
    ("qcovhsp", "qcov querycoverageperhsp"),
    ("scovhsp", "tcov scov subjectcoverageperhsp"),
];

/// Words that turn a measure around, as in `neg_log_pvalue`.
const INVERSIONS: &str = "neg negative negated minus inv inverse reciprocal";
/// Measures that run one way, and the words that make one of the two ways.
const ONE_WAY: &str = "containment contained inclusion entailment coverage cov qtmscore ttmscore";
const BOTH_WAYS: &str = "max min avg average mean";
/// What the two ends of an edge are called, before their 1 and 2 or a and b.
const ENDS: &str = "node vertex protein gene item user name interactor v var";

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

fn letters(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect()
}

/// The words of `snp_dist`, `snpDist` or `SNP dist`, in lower case.
pub(crate) fn words(heading: &str) -> Vec<String> {
    let (mut spaced, mut follows_lower) = (String::new(), false);
    for letter in heading.chars() {
        if follows_lower && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
        follows_lower = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// BLAST's name for the field that a heading stands for.
pub(crate) fn hit_field(heading: &str) -> Option<&'static str> {
    let letters = letters(heading);
    let field =
        HIT_FIELDS.iter().find(|(name, others)| *name == letters || lists(others, &letters));
    field.map(|&(name, _)| name)
}

/// The letters of a heading in lower case, without an ending such as `_id`.
fn stem(heading: &str) -> String {
    let letters = letters(heading);
    let endings = ["nodeid", "index", "idx", "id", "node"];
    endings.iter().find_map(|ending| letters.strip_suffix(ending)).unwrap_or(&letters).into()
}

/// What a whole heading means.
fn listed_meaning(heading: &str) -> Option<Meaning> {
    let find = |word| HEADINGS.iter().find(|(_, words)| lists(words, word)).map(|entry| entry.0);
    let stem = stem(heading);
    find(&stem).or_else(|| find(hit_field(&stem).or_else(|| hit_field(heading))?))
}

/// Whether a heading is `dist`, or holds the whole word.
pub(crate) fn spells_distance(heading: &str) -> bool {
    let stem = stem(heading);
    lists("dist dists", &stem) || stem.contains("distance") || stem.contains("dissimilarit")
}

/// What the whole heading means, or else the most telling of its words.
pub(crate) fn meaning(heading: &str) -> Option<Meaning> {
    let (stem, mut words) = (stem(heading), words(heading));
    let is_inverted = words.iter().any(|word| lists(INVERSIONS, word))
        || ["-", "1-", "1/", "100-"].iter().any(|sign| heading.replace(' ', "").starts_with(sign));
    let pairs: Vec<_> = words.windows(2).map(<[String]>::concat).collect();
    words.extend(pairs);
    let by_word = || {
        let says = |listed| words.iter().any(|word| word.len() > 2 && lists(listed, word));
        match HEADINGS.iter().find(|(_, listed)| says(listed))?.0 {
            Source | Target => None,
            Weight => Some(Measure),
            meaning => Some(meaning),
        }
    };
    let plain = if spells_distance(heading) {
        Distance
    } else if stem.contains("similarit") {
        Similarity
    } else {
        listed_meaning(heading).or_else(by_word)?
    };
    Some(match plain {
        Distance | Cost if is_inverted => Measure,
        Similarity | Measure if is_inverted => Detail,
        _ => plain,
    })
}

/// What a reader calls the values under a `heading`, unless that says no more than which way is better.
pub(crate) fn measure_name(heading: &str) -> Option<String> {
    /// A longer heading is a sentence, and no name.
    const LONGEST: usize = 40;
    let plain = letters(heading);
    match hit_field(heading) {
        Some("bitscore") => Some("bit score".into()),
        Some("evalue") => Some("e-value".into()),
        Some("pident") => Some("identity".into()),
        _ if lists("tanimoto jaccard dice", &plain) => {
            Some(format!("{}{} similarity", plain[..1].to_uppercase(), &plain[1..]))
        }
        _ if plain == "cosine" => Some("cosine similarity".into()),
        _ if lists("km kilometres kilometers miles metres meters", &plain) => {
            Some(format!("distance in {plain}"))
        }
        _ if lists("seconds minutes mins hours", &plain) => Some(format!("time in {plain}")),
        _ if plain.len() < 2 || lists("value values weight sim dist", &plain) => None,
        _ if heading.chars().count() > LONGEST || heading.contains(char::is_control) => None,
        _ => Some(heading.into()),
    }
}

/// Whether a measure says how much of one end lies in the other, and nothing of the reverse.
pub(crate) fn is_one_way(heading: &str) -> bool {
    let is_coverage = matches!(hit_field(heading), Some("qcovs" | "qcovhsp" | "scovhsp"));
    (is_coverage || has_word(heading, ONE_WAY)) && !has_word(heading, BOTH_WAYS)
}

/// Whether any word of a `heading` is `listed`.
pub(crate) fn has_word(heading: &str, listed: &str) -> bool {
    words(heading).iter().any(|word| lists(listed, word))
}

/// Whether a heading may say how far, how long or how dear a trip is.
pub(crate) fn measures_trip(heading: &str) -> bool {
    let listed = "time traveltime drivetime duration minutes mins hours seconds secs length \
                  metres meters km miles dist distance cost costs";
    has_word(heading, listed) && !has_word(heading, INVERSIONS)
}

/// Whether a heading says how much a point counts.
pub(crate) fn heads_demand(heading: &str) -> bool {
    let listed = "weight weights population pop demand people residents inhabitants households";
    lists(listed, &letters(heading).replace("total", ""))
}

/// Whether a heading names what must be paid.
pub(crate) fn heads_cost(heading: &str) -> bool {
    has_word(heading, "cost costs price rent fee expense penalty") && !has_word(heading, INVERSIONS)
}

/// Whether a heading names the codes by which areas and addresses are known.
pub(crate) fn heads_areas(heading: &str) -> bool {
    has_word(heading, "zip zipcode postcode code tract block fips geoid zone taz home customer")
}

/// Whether a heading is more than a letter or a number, such as `x1`.
pub(crate) fn is_word(heading: &str) -> bool {
    letters(heading).len() > 1
}

/// Whether a network's attribute says when an edge arose, of what kind it is or how igraph draws it.
pub(crate) fn describes_edge(name: &str) -> bool {
    lists("type width color lty curved arrow label loop", words(name).first().map_or("", |w| w))
        || matches!(meaning(name), Some(Time | Date))
}

/// Whether a heading names a value or a feature, and so no id.
pub(crate) fn is_measured(heading: &str) -> bool {
    lists("feature feat dim", &letters(heading))
        || is_word(heading) && meaning(heading).is_some_and(|meaning| meaning < Source)
}

/// The columns of an edge's two ends, if their headings say so.
pub(crate) fn edge_ends(headings: &[String]) -> Option<[usize; 2]> {
    let first = headings.iter().take(MOST_EDGE_COLUMNS);
    let find = |end| first.clone().position(|heading| listed_meaning(heading) == Some(end));
    let noun = |first: usize| stem(&headings[first][..headings[first].len() - 1]);
    let is_end = |noun: String| noun.is_empty() || lists(ENDS, &noun);
    let is_pair = |&pair: &[usize; 2]| are_twins(headings, pair) && is_end(noun(pair[0]));
    let paired = || [[0, 1], [1, 2]].into_iter().find(is_pair);
    find(Source).zip(find(Target)).map(Into::into).or_else(paired)
}

/// A wider table is a matrix, whose headings are names and mean nothing.
pub(crate) const MOST_EDGE_COLUMNS: usize = 64;
/// What our results call their exemplars.
pub(crate) const LEADERS: &[&str] = &["exemplar", "center"];
/// What stands beside those in each of our tables.
pub(crate) const BESIDE_LEADERS: &[&str] = &["point", "cluster", "group", "radius"];

/// What tells the headings of an edge's two sides apart.
const SIDES: &str = "1/2 a/b _l/_r _x/_y .x/.y _i/_j left/right from/to source/target ref/query \
                     query/match query/target query/subject";

/// What a pair of headings names.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Noun {
    /// That within which ids are unique.
    Source,
    Id,
    /// What numbers name within a source.
    Place,
    Other,
}

/// Whether this is so often part of an id that one column of it serves both ends.
pub(crate) fn is_family(heading: &str) -> bool {
    lists("fid famid chr chrom chromosome", &heading.to_lowercase())
}

/// The columns whose headings differ only in their side, as `town_l` and `town_r` do.
pub(crate) fn pairs(headings: &[String]) -> Vec<([usize; 2], Noun)> {
    // pandas keeps the `#` of a header, and R writes `X.` for it.
    let headings = headings.iter().take(MOST_EDGE_COLUMNS).map(|name| name.trim_start_matches('#'));
    let headings: Vec<_> = headings.map(|name| name.trim_start_matches("X.")).collect();
    let pair = |(first, heading): (usize, &&str)| {
        let lower = heading.to_ascii_lowercase();
        let sides = SIDES.split(' ').filter_map(|sides| sides.split_once('/'));
        let mut places = sides.flat_map(|(one, two)| lower.match_indices(one).zip(repeat(two)));
        places.find_map(|((place, one), two)| {
            let (start, end) = (&heading[..place], &heading[place + one.len()..]);
            let find = |side: &str| {
                let other = format!("{start}{side}{end}");
                headings.iter().position(|name| name.eq_ignore_ascii_case(&other))
            };
            // The columns of a matrix go on to a third.
            let second = find(two).filter(|_| find("3").or(find("c")).is_none())?;
            Some(([first, second], noun(&format!("{start} {end}"))?))
        })
    };
    headings.iter().enumerate().filter_map(pair).collect()
}

fn noun(heading: &str) -> Option<Noun> {
    Some(match words(heading).last()?.as_str() {
        word if is_family(word) || lists("family source dataset file", word) => Noun::Source,
        "id" | "iid" | "sample" => Noun::Id,
        "pos" | "position" | "bp" | "start" => Noun::Place,
        _ => Noun::Other,
    })
}

/// Whether two `columns` are one of the [`pairs`], and differ only in a last 1 and 2, or a and b.
pub(crate) fn are_twins(headings: &[String], columns: [usize; 2]) -> bool {
    pairs(headings).iter().any(|pair| pair.0 == columns)
        && headings[columns[0]].ends_with(['1', 'a', 'A'])
        && headings[columns[1]].ends_with(['2', 'b', 'B'])
}

/// Whether the words of a comment are plainly those of a sentence, or of settings such as `k=10`.
pub(crate) fn is_sentence(comment: &[String]) -> bool {
    let is_prose = |word: &String| {
        let is_glue =
            lists("the an of by for with and is are this not from to", &word.to_lowercase());
        is_glue
            || word.contains([':', '='])
            || word.ends_with('.')
            || !word.starts_with(char::is_alphabetic)
    };
    comment.iter().any(is_prose) && edge_ends(comment).is_none()
}

/// Whether the words of a comment are spelt as variables are, or start with that for an id.
pub(crate) fn are_headings(comment: &[String]) -> bool {
    let is_variable =
        |word: &String| word.len() == 1 || word.contains(|c: char| c == '_' || c.is_numeric());
    comment.iter().take(2).all(is_variable)
        || 2 * comment.iter().filter(|word| is_variable(word)).count() > comment.len()
        || is_id(&comment[0])
        || comment[0].eq_ignore_ascii_case("name")
}

/// Whether these are plainly the headings of an edge list.
pub(crate) fn heads_edges(headings: &[String]) -> bool {
    edge_ends(headings).is_some()
        || headings.len() == 3
            && headings[2].len() > 1
            && meaning(&headings[2]).is_some_and(|meaning| meaning <= Cost)
}

/// What pandas and R call the row numbers that they add.
pub(crate) fn is_row_number(heading: &str) -> bool {
    ["", "unnamed: 0", "index", "__index_level_0__", "...1"]
        .contains(&heading.to_lowercase().as_str())
}

/// What heads a column of the ids of points.
pub(crate) fn heads_ids(heading: &str) -> bool {
    let usual = [
        "ids name names point points node nodes label accession sample genome gene protein x",
        "text title word sentence question document item compound molecule smiles cell barcode",
    ];
    is_id(heading) || usual.iter().any(|usual| lists(usual, &heading.to_lowercase()))
}

/// What heads a list of some points or sites.
pub(crate) fn heads_chosen(heading: &str) -> bool {
    let usual = [
        "site sites keep kept candidate candidates exemplar exemplars center centers centre centres",
        "representative representatives facility facilities store depot location destination",
    ];
    heads_ids(heading) || usual.iter().any(|usual| lists(usual, &heading.to_lowercase()))
}

/// Whether a heading is like `id`, `CustomerID` or `sample_id`, but not `lipid`.
pub(crate) fn is_id(heading: &str) -> bool {
    let last_word = heading.rsplit(['_', ' ', '.', '-']).next().unwrap_or_default().to_lowercase();
    let is_camel_case = ["ID", "Id"].iter().any(|ending| {
        heading.strip_suffix(ending).is_some_and(|rest| rest.ends_with(char::is_lowercase))
    });
    lists("id iid fid", &last_word) || is_camel_case || is_row_number(heading)
}
