"""Made-up exports of a tea shop, in each vendor's shape: file name -> (format, text)."""

import json

QUERIES = """Top queries,Clicks,Impressions,CTR,Position
green tea,1200,34000,3.53%,3.38
"thé vert, bio",31,1450,2.14%,7.5
5.11,4,90,4.44%,12.25
007,2,60,3.33%,9
null,1,40,2.5%,18.1
+1 teapot,0,12,0%,129
"""
DATES = "Date,Clicks,Impressions,CTR,Position\n" + "".join(
    f"2026-03-{day:02},100,2500,4%,11.5\n" for day in range(1, 29)
)
PAGES = """Top pages,Clicks,Impressions,CTR,Position
https://tea.example/green/,1500,40000,3.75%,4.2
https://tea.example/black,300,9000,3.33%,8.75
"""
FILTERS = "Filter,Value\nSearch type,Web\nDate,Last 28 days\n"
COMPARISON = """Top queries,Last 28 days Clicks,Previous 28 days Clicks,Last 28 days Impressions,\
Previous 28 days Impressions,Last 28 days CTR,Previous 28 days CTR,Last 28 days Position,Previous 28 days Position
green tea,50,40,1000,1900,5%,2.11%,2.5,3.1
oolong,3,0,70,0,4.29%,0%,8.25,0
"""
BULK = """data_date,site_url,query,is_anonymized_query,country,search_type,device,impressions,clicks,sum_top_position
2026-03-14,sc-domain:tea.example,green tea,false,gbr,WEB,MOBILE,10,2,0
2026-03-15,sc-domain:tea.example,green tea,false,usa,WEB,DESKTOP,1030,1,4120
2026-03-15,sc-domain:tea.example,,true,gbr,WEB,MOBILE,50,7,100
2026-03-15,sc-domain:tea.example,green tea,false,gbr,IMAGE,MOBILE,99,9,0
"""
BING = """"Keyword","Impressions","Clicks","CTR","Avg. Position"
"green tea","1400","20","1.43%","4.5"
"oolong","30","1","3.33%","6"
"""
PLANNER = """Keyword Stats 2026-04-01 at 10_00_00
"January 1, 2026 - February 28, 2026"
Keyword\tCurrency\tAvg. monthly searches\tYoY change\tTop of page bid (low range)\tTop of page bid (high range)\t\
Searches: Jan 2026\tSearches: Feb 2026
green tea\tGBP\t2400\t --\t0.50\t1.50\t2900\t1900
oolong\tGBP\t50\t∞\t\t\t40\t60
rare tea\tGBP\t\t\t\t\t\t
"""
ADS = """Search terms report
1 March 2026 - 28 March 2026
Search term,Match type,Campaign,Keyword,Clicks,Impr.,CTR,Currency code,Avg. CPC,Cost,Conversions
green tea,Broad match,Tea,[tea],10,"3,505",0.29%,GBP,0.50,5.00,1.50
green tea,Exact match,Shop,[tea],5,95,5.26%,GBP,1.00,5.00,0.00
total tea,Broad match,Tea,[tea],0,0, --,GBP,0,0.00,0.00
Total: Search terms,,,,15,"3,600",0.42%,GBP,0.67,10.00,1.50
Total: Other search terms,,,,40,900,4.44%,GBP,0.50,20.00,0.00
"""
ADS_GERMAN = """Bericht zu Suchbegriffen
8. Januar 2026 - 6. Februar 2026
Suchbegriff\tKeyword-Option\tKlicks\tImpressionen\tCTR\tWährungscode\tKosten\tConversions
grüner tee\tWeitgehend passend\t194\t2.206\t"8,79%"\tEUR\t"1.275,03"\t"9,33"
kräutertee\tWeitgehend passend\t0\t7\t"0,00%"\tEUR\t"0,00"\t"0,00"
Gesamt: Suchbegriffe\t\t194\t2.213\t"8,77%"\tEUR\t"1.275,03"\t"9,33"
"""
PAID_AND_ORGANIC = """Query,Search Result Type,Keyword,Ad Clicks,Ad Impressions,Ad Avg. CPC,Organic Clicks,\
Organic Queries,Organic Listings,Organic Average Position
green tea,Both shown,tea,4,100,0.5,6,100,130,2
green tea,Organic only,,0,0,0,20,300,300,4
green tea,Ad shown only,tea,1,50,1,0,0,0,0
"""
POSITIONS = """Keyword,Position,Previous position,Search Volume,Keyword Difficulty,CPC,URL,Traffic,Timestamp,\
SERP Features by Keyword,Keyword Intents,Position Type
green tea,1,1,9900,60,0.80,https://www.tea.example/green/,9,2026-03-14,"Site Links, Video",informational,AI overview
green tea,14,0,9900,60,0.80,https://blog.tea.example/brewing,1,2026-03-14,"Site Links, Video",informational,Organic
green tea,6,9,9900,60,0.80,https://www.tea.example/green/,80,2026-03-14,"Site Links, Video",informational,Organic
tea shop,1,0,1300,30,0.00,https://www.tea.example/,5,2026-03-20,Local pack,"transactional, commercial",Local pack
"""
MAGIC = """Keyword,Intent,Volume,Keyword Difficulty,CPC (GBP),Competitive Density,SERP Features
green tea,Informational,9900,60,0.85,0.3,"Adwords Top, AI Overview"
oolong,Commercial,1600,,1.25,0.1,
"""
GAP = """Keyword,Intents,Volume,Keyword Difficulty,CPC,Competition Density,tea.example,rival.example,\
tea.example (pages),rival.example (pages),Results
green tea,Informational,9900,60,0.8,0.3,6,2,https://tea.example/green,https://rival.example/g,1000
matcha,Commercial,5400,40,1.1,0.9,0,3,,https://rival.example/m,2000
"""
SEMRUSH_RESULTS = """Keyword,Position,Type,URL,Page AS,Search Traffic
green tea,1,Featured snippet,https://wiki.example/tea,70,900
green tea,1,Organic,https://rival.example/g,40,1500
green tea,2,Organic,https://tea.example/green,22,300
"""
ORGANIC_KEYWORDS = """Keyword,Country code,Volume,KD,CPC,Current position,Current URL,Current URL inside,\
Commercial,Updated
green tea,GB,8100,55,0.7,1,https://tea.example/green,AI Overview,false,2026-03-14 08:00:00
oolong,GB,1500,12,,4,https://tea.example/oolong,,true,2026-03-15 09:00:00
"""
EXPLORER = """#,Keyword,Country,Difficulty,Volume,CPC,Clicks,CPS,Parent Keyword,SERP Features,Global volume
1,green tea,gb,55,8100,0.7,6000,0.8,Green Tea,"Sitelinks,Shopping results",90000
2,tea green,gb,50,1200,,150,0.7,green tea,,4000
"""
WITH_SERPS = """Keyword,URL,Country,Difficulty,Volume,Parent Topic,Domain rating,CPC,Position,Type,Title,\
SV trend (01-2026 - 03-2026)
green tea,,gb,55,8100,green tea,,0.7,1,AI Overview,,"8000, 8100, 8200"
green tea,https://rival.example/g,gb,55,8100,green tea,61,0.7,2,"Organic, Thumbnail",Green tea,"8000, 8100, 8200"
green tea,https://tea.example/green,gb,55,8100,green tea,34,0.7,3,Organic,Our green teas,"8000, 8100, 8200"
"""
CONTENT_GAP = """Keyword,Volume,KD,CPC,tea.example/: URL,tea.example/: Organic Position,rival.example/: URL,\
rival.example/: Organic Position,rival.example/: Ad position
matcha,5400,40,1.1,,,https://rival.example/m,3,1
oolong,1500,12,0.45,https://tea.example/oolong,4,https://rival.example/o,9,
"""
TOP_PAGES = """URL,Status,UR,Current traffic,Current top keyword,Current top keyword: Volume,\
Current top keyword: Position
https://tea.example/green,,14.5,900,green tea,8100,6
https://tea.example/old,Lost,3,,,,
https://tea.example/about,,2,0,,,
"""
BATCH = """#,Target,Mode,URL Rating,Domain Rating,Ahrefs Rank
1,tea.example/,subdomains,12,34,900000
2,https://rival.example/g,exact,25.5,61,40000
"""
INTERSECT = (
    "Domain,Domain rating,Domain traffic,Intersect,tea.example/\nwiki.example,91,500,2,0\nblog.example,8.5,0,1,1\n"
)
MOZ = """URL,Page Authority,Domain Authority
https://tea.example/green,21,30
https://tea.example/black,18,30
"""
CRAWL = """Address,Content Type,Status Code,Indexability,Title 1,Meta Keywords 1
https://tea.example/green,text/html,200,Indexable,"Green tea, loose | Thé",tea
https://tea.example/old,text/html,301,Non-Indexable,,
https://tea.example/cart,text/html,200,Non-Indexable,Cart,
https://tea.example/logo.png,image/png,200,Indexable,,
"""
ADVERTOOLS = """,searchTerms,rank,title,snippet,displayLink,link,queryTime,totalResults,count,start,safe,cx,\
keyword,Title
0,green tea,1,Green tea,"Two
lines",rival.example,https://rival.example/g,2026-03-14 10:00:00+00:00,99,10,1,off,x,meta words,Meta
1,unheard of,,,,,,2026-03-14 10:00:00+00:00,0,10,1,off,x,,
"""
PLAIN_RANKINGS = """site,keyword,position,url,title,domain_authority,volume,cpc,brand
tea.example,green tea,6,https://tea.example/green,"Green tea, loose",34.5,9900,0.8,false
tea.example,tea example,1,https://tea.example/,Thé,34.5,1300,,true
rival.example,green tea,2,https://rival.example/g,Green tea,61,9900,0.8,false
"""
PLAIN_TRAFFIC = """keyword,start,end,clicks,impressions,position
green tea,2026-03-01,2026-03-31,1200,34000,3.38
oolong,2026-03-01,2026-03-31,3,70,8.25
"""
JSON_LINES = '{"keyword": "thé", "volume": 1900, "cpc": 0.5}\n{"keyword": "007", "volume": 5}\n'


def links(*hosts):
    return [{"position": n, "title": f"Tea {n}", "link": f"https://{host}/tea"} for n, host in enumerate(hosts, 1)]


def serpapi(keyword="green tea", results=None, **parameters):
    request = {"engine": "google", "q": keyword, "gl": "uk", "num": "100", "api_key": "SECRET", **parameters}
    found = links("rival.example", "wiki.example") if results is None else results
    return {"search_parameters": request, "ai_overview": {"text": "Tea."}, "organic_results": found}


def dataforseo(request, result):
    return {"status_code": 20000, "tasks": [{"status_code": 20000, "data": request, "result": result}]}


def ranked(keyword, kind, rank):
    facts = {"search_volume": 90, "cpc": None, "monthly_searches": [{"year": 2026, "month": 2, "search_volume": 70}]}
    item = {"type": kind, "rank_group": rank, "rank_absolute": rank + 2, "position": "left", "title": "Tea"}
    item |= {"url": "https://tea.example/green?srsltid=1", "rank_info": {"page_rank": 120, "main_domain_rank": 340}}
    return {"keyword_data": {"keyword": keyword, "keyword_info": facts}, "ranked_serp_element": {"serp_item": item}}


SERPER = {"searchParameters": {"q": "Oolong"}, "organic": links("tea.example"), "peopleAlsoAsk": [{"question": "?"}]}
_ITEMS = [
    {"type": "ai_overview", "rank_group": 1, "rank_absolute": 1, "position": "left"},
    {"type": "organic", "rank_group": 1, "rank_absolute": 2, "position": "left", "url": "https://rival.example/g"},
]
LIVE = dataforseo({"api": "serp"}, [{"keyword": "green tea", "location_code": 2826, "items": _ITEMS}])
_RANKED = [ranked("green tea", "organic", 4), ranked("brew tea", "featured_snippet", 1)]
RANKED = dataforseo(
    {"function": "ranked_keywords"},
    [{"target": "tea.example", "location_code": 2826, "total_count": 900, "items": _RANKED}],
)
API = {
    "rows": [
        {"keys": ["https://tea.example/a", "green tea"], "clicks": 5, "impressions": 100, "ctr": 0.05, "position": 3},
        {"keys": ["https://tea.example/b", "green tea"], "clicks": 1, "impressions": 100, "ctr": 0.01, "position": 8.5},
    ],
    "responseAggregationType": "byPage",
}

GA4_COMMENTS = """# ----------------------------------------
# Tea shop
# ----------------------------------------
#
# All Users
# Start date: 20260301
# End date: 20260328
"""
GA4_QUERIES = f"""{GA4_COMMENTS}Organic Google Search query,Organic Google Search clicks,\
Organic Google Search impressions,Organic Google Search click through rate,Organic Google Search average position
,45,1100,0.0409,5,Grand total
green tea,40,800,0.05,3.5
oolong,5,250,0.02,9.25
(not set),0,50,0,30

# Start date: 20260301
# End date: 20260328
Nth day,Clicks,Impressions,CTR,Position,Users,Sessions
0000,45,1100,0.0409,5,40,44
"""
GA4_LANDINGS = f"""{GA4_COMMENTS}Landing page + query string,Session default channel group,Sessions,Active users,\
Key events,Total revenue
/green,Organic Search,"1,200",900,12,480.5
/green/?colour=jade,Organic Search,30,28,1,19.5
/green,Paid Search,700,650,70,2800
/black,Organic Social,90,80,0,0
/th%C3%A9,Organic Search,40,39,0,0
(not set),Organic Search,55,50,0,0
"""
LOOKER = "Query,Landing Page,Url Clicks,Impressions,Average Position\ngreen tea,https://tea.example/green,40,800,3.5\n"
TRACKING = """------------------------------
ID: 17_29
Report type: position_tracking_rankings_overview
Period: 20260301 - 20260303
------------------------------

Keyword,Tags,*.tea.example/*_20260301,*.tea.example/*_20260301_type,*.tea.example/*_20260302,\
*.tea.example/*_20260302_visibility,*.tea.example/*_20260302_type,*.tea.example/*_20260302_landing,\
*.tea.example/*_20260303,*.tea.example/*_difference,rival.example_20260302,Search Volume,CPC
green tea,,9,organic,6,0.4,organic,https://tea.example/green,,3,2,9900,0.8
tea shop,,4,organic,1,0.9,local,https://tea.example/,,3,-,1300,n/a
matcha,,-,,-,0,,,,-,3,5400,1.1
"""
SE_RANKING = """Keyword,Difficulty,Position,Search vol.,Search intent,CPC,URL,Traffic
green tea,31,6,9900,"L, C",0.8,https://tea.example/green,310
oolong,8,14,1600,I,0,https://tea.example/oolong,12
"""
SE_TRACKER = """"Google United Kingdom, mobile"
Keyword,Url,Search vol.,2026-03-01,Dynamics,URL,2026-03-08,Dynamics,URL
green tea,https://tea.example/wish,9900,9,,https://tea.example/old,6,3,https://tea.example/green
matcha,https://tea.example/matcha,5400,-,,,-,,
"""
KWFINDER = """Keyword,Avg. Search Volume (Last 3 months),Avg. Search Volume (Last Known Values),Location,CPC/GBP,PPC,\
Keyword Difficulty,Search Volume 1/2026,Search Volume 2/2026
green tea,8100,9900,"Leeds, England, United Kingdom",0.85,100,44,8100,12100
rare tea,,30,"Leeds, England, United Kingdom",,,,,
"""
UBERSUGGEST = """No,Keywords,Volume,Position,Est. Visits,CPC,Paid Difficulty,Seo Difficulty,Ranking Url
1,green tea,9900,6,310,£0.85,70,44,https://tea.example/green
2,oolong,1600,14,12,£0,9,20,https://tea.example/oolong
"""
MOZ_KEYWORDS = """Keyword,Min Monthly Volume,Max Monthly Volume,Specific Monthly Volume,Difficulty,Top Rank,\
Top Ranking URL
green tea,6501,9300,7400,44,6,https://tea.example/green
oolong,11,51,,20,14,https://tea.example/oolong
"""
BING_API = """Query,Date,Clicks,Impressions,AvgClickPosition,AvgImpressionPosition
green tea,/Date(1772780400000-0700)/,3,80,2,4
oolong,/Date(1772780400000-0700)/,0,9,-1,-1
"""
WORDSTAT = "Запросы со словами;Число запросов;Топ запросов, Россия\nзелёный чай;52 300;\nулун купить;870;\n"
MICROSOFT = """"Report Name: Terms"
"Report Time: 3/1/2026,3/28/2026"

"Campaign name","Search term","Keyword","Impr.","Clicks","Spend","Conv."
"Tea","green tea offer","green tea","1,300","26","13.50","2"
"Tea","total tea","tea","40","1","0.25","0"
"Total","-","-","1,340","27","13.75","2"

"©2026 Microsoft Corporation. All rights reserved. "
"""
ADS_API = """search_term_view.search_term,segments.date,customer.currency_code,metrics.clicks,metrics.cost_micros
green tea,2026-03-01,GBP,10,5250000
green tea,2026-03-02,GBP,2,750000
"""
POLISH_QUERIES = """Najczęstsze zapytania,Kliknięcia,Wyświetlenia,CTR,Pozycja
zielona herbata,1200,34000,3.53%,3.38
oolong,31,1450,2.14%,7.5
5.11,0,12,0%,129
"""
KOREAN_COMPARISON = """인기 검색어,지난 28일 클릭수,지난 28일 클릭수,\
지난 28일 노출,지난 28일 노출,지난 28일 CTR,지난 28일 CTR,\
지난 28일 게재 순위,지난 28일 게재 순위
녹차,50,40,1000,1900,5%,2.11%,2.5,3.1
우롱차,3,0,70,0,4.29%,0%,8.25,0
"""
ITALIAN_CRAWL = """Indirizzo,Tipo di contenuto,Codice di stato,Stato,Indicizzabilità,Stato di indicizzabilità,Titolo 1,\
Lunghezza titolo 1,Larghezza titolo 1,Meta descrizione 1,Lunghezza descrizione 1,Larghezza descrizione 1,H1-1,Lingua
https://tea.example/verde,text/html; charset=UTF-8,200,OK,Indicizzabile,,Tè verde,8,70,In foglie.,10,60,Verde,it
https://tea.example/a.js,application/javascript,200,OK,Indicizzabile,,,0,0,,0,0,,
https://tea.example/carrello,text/html,200,OK,Non indicizzabile,noindex,Carrello,8,66,,0,0,,it
https://tea.example/vecchio,text/html,301,Moved Permanently,Non indicizzabile,Reindirizzato,,0,0,,0,0,,
"""

EXPORTS = {
    "queries.csv": ("Search Console queries", QUERIES),
    "dates.csv": ("Search Console dates", DATES),
    "pages.csv": ("Search Console pages", PAGES),
    "comparison.csv": ("Search Console comparison", COMPARISON),
    "bulk.csv": ("Search Console bulk export", BULK),
    "api.json": ("Search Console API", json.dumps(API)),
    "bing.csv": ("Bing Webmaster keywords", BING),
    "planner.tsv": ("Keyword Planner", PLANNER),
    "ads.csv": ("Google Ads search terms", ADS),
    "ads-german.tsv": ("Google Ads search terms", ADS_GERMAN),
    "paid-and-organic.csv": ("Google Ads paid and organic", PAID_AND_ORGANIC),
    "positions.csv": ("Semrush organic positions", POSITIONS),
    "magic.csv": ("Semrush keyword list", MAGIC),
    "gap.csv": ("Semrush keyword gap", GAP),
    "semrush-results.csv": ("Semrush results page", SEMRUSH_RESULTS),
    "organic-keywords.csv": ("Ahrefs organic keywords", ORGANIC_KEYWORDS),
    "explorer.csv": ("Ahrefs Keywords Explorer", EXPLORER),
    "with-serps.csv": ("Ahrefs keywords with results pages", WITH_SERPS),
    "content-gap.csv": ("Ahrefs content gap", CONTENT_GAP),
    "top-pages.csv": ("Ahrefs top pages", TOP_PAGES),
    "batch.csv": ("Ahrefs batch analysis", BATCH),
    "intersect.csv": ("Ahrefs link intersect", INTERSECT),
    "moz.csv": ("plain table", MOZ),
    "crawl.csv": ("Screaming Frog crawl", CRAWL),
    "advertools.csv": ("advertools results pages", ADVERTOOLS),
    "serpapi.json": ("SerpApi results", json.dumps(serpapi())),
    "serper.json": ("Serper results", json.dumps(SERPER)),
    "live.json": ("DataForSEO results", json.dumps(LIVE)),
    "ranked.json": ("DataForSEO ranked keywords", json.dumps(RANKED)),
    "rankings.csv": ("plain table", PLAIN_RANKINGS),
    "traffic.csv": ("plain table", PLAIN_TRAFFIC),
    "keywords.jsonl": ("plain table", JSON_LINES),
    "ga4-queries.csv": ("Google Analytics queries", GA4_QUERIES),
    "ga4-landings.csv": ("Google Analytics landing pages", GA4_LANDINGS),
    "looker.csv": ("plain table", LOOKER),
    "tracking.csv": ("Semrush position tracking", TRACKING),
    "se-ranking.csv": ("SE Ranking", SE_RANKING),
    "se-tracker.csv": ("SE Ranking", SE_TRACKER),
    "kwfinder.csv": ("KWFinder", KWFINDER),
    "ubersuggest.csv": ("Ubersuggest", UBERSUGGEST),
    "moz-keywords.csv": ("Moz keywords", MOZ_KEYWORDS),
    "bing-api.csv": ("Bing Webmaster API", BING_API),
    "wordstat.csv": ("Yandex Wordstat", WORDSTAT),
    "microsoft.csv": ("Microsoft Ads search terms", MICROSOFT),
    "ads-api.csv": ("Google Ads API search terms", ADS_API),
    "polish-queries.csv": ("Search Console queries", POLISH_QUERIES),
    "korean-comparison.csv": ("Search Console comparison", KOREAN_COMPARISON),
    "italian-crawl.csv": ("Screaming Frog crawl", ITALIAN_CRAWL),
}
