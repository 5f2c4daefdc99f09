use crate::*;

#[test]
fn every_ordinary_way_to_write_a_list_gives_the_same_links() {
    let body = TSV.split_once('\n').unwrap().1;
    let each_line = |edit: fn(&str) -> String| TSV.lines().map(|line| edit(line) + "\n").collect();
    let ways: Vec<(&str, String)> = vec![
        ("commas", TSV.replace('\t', ",")),
        ("commas and spaces", TSV.replace('\t', ", ")),
        ("semicolons", TSV.replace('\t', ";")),
        ("bars", TSV.replace('\t', "|")),
        ("spaces", TSV.replace('\t', "   ")),
        (
            "Excel's separator line",
            format!("sep=;\n{}", TSV.replace('\t', ";")),
        ),
        ("CRLF", TSV.replace('\n', "\r\n")),
        ("CR", TSV.replace('\n', "\r")),
        ("no last line end", TSV.trim_end().into()),
        ("byte-order mark", format!("\u{feff}{TSV}")),
        ("no header", body.into()),
        ("header in capitals", format!("DRUG \tDisease\n{body}")),
        ("qualified header", format!("Drug ID\tdisease_name\n{body}")),
        ("header in other words", format!("source\ttarget\n{body}")),
        ("numbered header", format!("node1\tnode2\n{body}")),
        ("header as a comment", format!("# drug\tdisease\n{body}")),
        ("pandas' made-up header", format!("0\t1\n{body}")),
        ("header twice", format!("{TSV}{TSV}")),
        ("title", format!("Known links, release 2\n\n{TSV}")),
        ("title and no header", format!("Known links\n\n{body}")),
        (
            "details above",
            format!("Exported by\tAda\nRows\t4\n\n{TSV}"),
        ),
        ("two header rows", format!("Therapy\tCondition\n{TSV}")),
        ("comments", format!("# a\n# b, c\n{TSV}# the end\n")),
        ("code fence", format!("```tsv\n{TSV}```\n")),
        ("empty rows", TSV.replace("gout\n", "gout\n\n \n\t\n")),
        ("totals", format!("{TSV}Total\t4\n")),
        ("row count", format!("{TSV}(4 rows)\n")),
        (
            "quotes",
            each_line(|line| format!("\"{}\"", line.replace('\t', "\",\""))),
        ),
        ("last column empty", each_line(|line| format!("{line}\t"))),
        ("first column empty", each_line(|line| format!("\t{line}"))),
        (
            "columns swapped",
            each_line(|line| line.rsplit('\t').collect::<Vec<_>>().join("\t")),
        ),
        (
            "remarks",
            each_line(|line| format!("remark\t{line}\tremark, too")),
        ),
    ];
    for (way, text) in ways {
        assert_eq!(links(target(text, "")), LINKS, "{way}");
    }
}

#[test]
fn row_numbers_from_pandas_and_r_are_no_entities() {
    let numbered = |first: usize| {
        let lines = TSV.lines().skip(1).zip(first..);
        lines
            .map(|(line, nth)| format!("{nth}\t{line}\n"))
            .collect::<String>()
    };
    for header in ["\tdrug\tdisease\n", "drug\tdisease\n", "\tfrom\tto\n", ""] {
        for first in [0, 1] {
            assert_eq!(
                links(target(header.to_owned() + &numbered(first), "")),
                LINKS,
                "{header}"
            );
        }
    }
}

#[test]
fn a_first_line_that_could_be_either_asks_for_header() {
    for first in ["Arznei\tLeiden", "bacteria\tcancer", "0\t1"] {
        let text = match first {
            "0\t1" => format!("{first}\n1\t1\n2\t1\n2\t2\n"),
            _ => format!("{first}\nbacteria\tflu\ncodeine\tgout\nzinc\tcancer\n"),
        };
        refused(target(&text, ""), &["line 1", "header = true"]);
        assert_eq!(links(target(&text, "header = true")).len(), 3);
    }
    assert_eq!(
        links(target("zinc\tcold\naspirin\tflu\n", "header = false")),
        ["aspirin>flu", "zinc>cold"]
    );
}

#[test]
fn a_first_link_is_kept_when_it_resembles_the_others() {
    for text in [
        "drug1\tdisease1\ndrug2\tdisease2\n",
        "D001\tgout\nD002\tflu\n",
        "7\t9\n8\t5\n",
        "zinc\tcancer\niron\tcancer\n",
    ] {
        assert_eq!(links(target(text, "")).len(), 2, "{text}");
    }
}

#[test]
fn a_link_above_the_header_is_not_taken_for_a_title() {
    refused(
        target(format!("codeine\tgout\n{TSV}"), ""),
        &["line 1", "looks like data"],
    );
    assert_eq!(
        links(target(format!("codeine\tgout\n{TSV}"), "skip = 1")),
        LINKS
    );
}

#[test]
fn columns_are_asked_for_when_several_could_hold_the_entities() {
    let text = "Name,Site,Illness\naspirin,gut,flu\ncodeine,lung,flu\n";
    refused(target(text, "header = true"), &["`Illness`", "columns = ["]);
    for keys in [
        "columns = ['name', 'ILLNESS']",
        "columns = [1, 3]\nheader = true",
    ] {
        assert_eq!(links(target(text, keys)), ["aspirin>flu", "codeine>flu"]);
    }
    refused(
        target(text, "columns = ['Name', 'Ilness']"),
        &["did you mean `Illness`?"],
    );
    refused(
        target("drug,label\naspirin,1\ncodeine,0\n", ""),
        &["columns = ["],
    );
}

#[test]
fn a_line_of_the_wrong_width_is_refused_by_number() {
    let commas = TSV.replace('\t', ",");
    refused(
        target(commas.replace("gout", "gout, acute"), ""),
        &["line 3", "3 cells"],
    );
    refused(
        target(TSV.replace("aspirin\tgout", "aspirin gout"), ""),
        &["line 3", "1 cell"],
    );
    refused(
        target(TSV.replace('\t', " ").replace("gout", "acute gout"), ""),
        &["line 3"],
    );
}

#[test]
fn names_may_hold_separators_quotes_and_line_breaks() {
    let text = "drug,disease\n\"a,b\",\"say \"\"ah\"\"\"\n\"two\nlines\",5\" wound\n";
    assert_eq!(
        links(target(text, "")),
        ["a,b>say \"ah\"", "two\nlines>5\" wound"]
    );
    let aligned = "drug        disease\nvitamin c   common cold\nzinc        cold\niron   a b c\n";
    assert_eq!(
        links(target(aligned, "")),
        ["iron>a b c", "vitamin c>common cold", "zinc>cold"]
    );
    let semicolons = "a, b;x, y\nc, d;x, y\n";
    assert_eq!(links(target(semicolons, "")), ["a, b>x, y", "c, d>x, y"]);
}

#[test]
fn a_stray_quote_swallows_no_lines() {
    assert_eq!(
        links(target(TSV.replace("codeine", "\"codeine"), "")).len(),
        4
    );
    let two = TSV
        .replace("aspirin\tflu", "\"aspirin\tflu")
        .replace("heparin", "heparin 5\"");
    refused(target(two, ""), &["line 2", "a quote opens"]);
}

#[test]
fn repeats_and_lines_that_lack_a_name_are_counted() {
    let study = target(format!("{TSV}Aspirin\tFLU\ncodeine\tflu\nzinc\t\n"), "").unwrap();
    assert_eq!(study.dataset.target.len(), 4);
    noted(&study, "dropped 2 links as repeated");
    noted(&study, "dropped 1 line for lack of a name");
}

#[test]
fn a_label_marks_which_lines_are_links() {
    for (header, yes, no) in [
        ("drug,disease,label\n", "1", "0"),
        ("", "1.0", "0.0"),
        ("drug,disease,known\n", "TRUE", "FALSE"),
    ] {
        let text = format!("{header}aspirin,flu,{yes}\naspirin,gout,{no}\nzinc,flu,{no}\n");
        let study = target(&text, "").unwrap();
        assert_eq!(study.dataset.target.shape(), (2, 2));
        assert_eq!(links(Ok(study)), ["aspirin>flu"]);
    }
    let text = "drug,disease,pmid,label\na,x,7574628,1\nb,x,9495612,0\nc,y,9495612,1\n";
    assert_eq!(links(target(text, "columns = [1, 2]")), ["a>x", "c>y"]);
    assert_eq!(
        links(target(format!("{text}Total,,,2\n"), "")),
        ["a>x", "c>y"]
    );
    refused(
        target(format!("{text}d,y,1,NaN\n"), ""),
        &["line 5", "`NaN`", "`label`"],
    );
    refused(target(format!("{text}A,x,1,0\n"), ""), &["both 1 and 0"]);
}

#[test]
fn signs_weights_and_scores_need_a_rule() {
    let list = |heading: &str, [a, b, c]: [&str; 3]| {
        format!("drug;disease;{heading}\na;x;{a}\nb;x;{b}\nc;y;{c}\n")
    };
    for (heading, values, rule) in [
        ("sign", ["1", "-1", "1"], "> 0"),
        ("effect", ["+", "-", "+"], "effect == +"),
        ("score", ["0,9", "0,1", "0,5"], "score >= 0.5"),
        ("papers", ["7", "2", "12"], "column 3 > 2"),
        ("weight", ["2", "1", "3"], "value != 1"),
        ("reads", ["2", "0", "1"], "> 0"),
    ] {
        let text = list(heading, values);
        refused(target(&text, ""), &[heading, "link_if"]);
        assert_eq!(
            links(target(&text, &format!("link_if = '{rule}'"))),
            ["a>x", "c>y"]
        );
        assert_eq!(links(target(&text, "link_if = 'any'")).len(), 3);
    }
    refused(
        target("a,x,1\nb,x,2\nc,y,3\n", ""),
        &["column 3", "link_if"],
    );
    refused(
        target(list("score", ["1,250", "7", "9"]), "link_if = '> 5'"),
        &["line 2", "thousands"],
    );
    refused(
        target(list("score", ["0.5", "", "9"]), "link_if = '> 5'"),
        &["line 3", "empty cell"],
    );
}

#[test]
fn a_file_with_no_links_is_refused() {
    refused(target("", ""), &["empty"]);
    refused(target("drug\tdisease\n", ""), &["no data"]);
    refused(target("drug,disease,label\na,x,0\n", ""), &["no link"]);
    refused(target("aspirin\ncodeine\n", ""), &["two cells"]);
    refused(
        target(TSV.replace("gout", "#REF!"), ""),
        &["line 3", "#REF!"],
    );
}
