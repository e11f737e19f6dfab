import pytest

import queryworth as qw

SITE = "https://fernwood.com"


def test_screaming_frogs_inlinks_are_the_hyperlinks_within_the_site(read):
    data = read(
        f'''"Type","Source","Destination","Size (Bytes)","Alt Text","Anchor","Status Code","Follow","Target"
"Hyperlink","{SITE}/","http://www.fernwood.com/oak#top","1","","Oak,  oiled","200","true","_blank"
"AHref.","{SITE}/oak/","{SITE}/","1","Logo","","200","true",""
"Image","{SITE}/","{SITE}/a.png","1","Oak","","200","true",""
"HTML Hreflang","{SITE}/","{SITE}/de","1","","","200","true",""
"Hyperlink","{SITE}/","https://rival.com/","1","","Rival","200","true",""
"Hyperlink","{SITE}/","{SITE}/gone","1","","Gone","404","true",""
''',
        f"Address,Title 1,H1-1,H2-1,H2-2,Meta Description 1,Language\n"
        f"{SITE}/oak/,Oak,Oak tables,Sizes,Care,Solid.,en-GB\n"
        f"{SITE}/,Home,,,,,\n",
    )
    assert data.links.rows() == [(f"{SITE}/", f"{SITE}/oak/", "Oak, oiled"), (f"{SITE}/oak/", f"{SITE}/", "Logo")]
    assert data.sources[0].dropped == {"not a hyperlink": 2, "a broken link": 1, "a link to or from another site": 1}
    assert data.pages.select("heading", "subheadings", "description", "language").rows() == [
        ("Oak tables", "Sizes\nCare", "Solid.", "en-gb"),
        (None, None, None, None),
    ]


def test_typed_links_take_the_spelling_of_the_pages(read):
    data = read("Source,Target,Anchor text\n/oak,/care/,care\n/oak,,\n", f"url,h1\n{SITE}/oak/,Oak\n{SITE}/care,Care\n")
    assert data.links.rows() == [(f"{SITE}/oak/", f"{SITE}/care", "care")]
    assert data.pages["heading"].to_list() == ["Oak", "Care"]


def test_backlinks_are_not_links_within_the_site(read):
    with pytest.raises(qw.InputError, match="another site: 1"):
        read(f"Source url,Target url,Anchor\nhttps://rival.com/a,{SITE}/,oak\n")


@pytest.mark.parametrize("line", ["Oak is hard.", "Oak, ash and elm from 1,200", 'A 6" leg, oiled'])
def test_a_long_text_is_read_with_its_lines(read, line):
    text = "\n".join([line] * 15_000)
    quoted = text.replace('"', '""')
    assert read(f'url,text\n/oak,"{quoted}"\n/ash,Short\n').pages["text"].to_list() == [text, "Short"]


@pytest.mark.parametrize(
    "table",
    [
        "Keyword,Volume,Source,Target,Text,Description,Language\noak table,90,Ads,/oak,a,b,en\n",
        "Keyword,Volume,Description,Description\noak table,90,a,b\n",
        f"Keyword,Volume,Text\noak table,90,{'a ' * 20_000}\n",
        "Source,Language\n\nKeyword,Volume\noak table,90\n",
        '[{"keyword": "oak table", "volume": 90, "source": {"tool": "x"}}]',
    ],
    ids=range(5),
)
def test_such_headers_do_not_disturb_a_keyword_table(read, table):
    data = read(table)
    assert data.keywords.select("keyword", "volume").rows() == [("oak table", 90)]
    assert data.sources[0].tables == ("keywords",)
    assert "Columns not used" in "".join(data.sources[0].notes) or table.startswith("Source")


def test_a_column_called_text_can_be_named_as_the_keywords(read):
    assert read("Text,Source\noak table,Ads\n", columns={"Text": "keyword"}).keywords["keyword"][0] == "oak table"


def test_a_page_with_a_title_was_fetched_though_its_status_is_unknown(read):
    crawl = "Address,Status Code,Title 1\nhttps://a.example/oak,,Oak\nhttps://a.example/elm,,\n"
    assert read(crawl).pages["title"].to_list() == ["Oak"]
