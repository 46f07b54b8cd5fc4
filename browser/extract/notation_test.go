package extract

import (
	"strings"
	"testing"
)

func becomes(t *testing.T, cases map[string]string) {
	t.Helper()
	for source, want := range cases {
		if d := HTML(source, here); d.Whole != want || d.Main != want {
			t.Errorf("%s gives\n%s\nand as its main content\n%s\nwant\n%s", source, d.Whole, d.Main, want)
		}
	}
}

func TestFormulasKeepTheirMeaning(t *testing.T) {
	becomes(t, map[string]string{
		`add <math><mn>3</mn><mfrac><mn>1</mn> <mn>4</mn></mfrac></math> cups`:                                                           `add $3\frac{1}{4}$ cups`,
		`<math><msup><mn>2</mn><mn>10</mn></msup><mo>+</mo><msub><mi>a</mi><mn>1</mn></msub></math>`:                                     `$2^{10}+a_{1}$`,
		`<math><msup><mfenced><mi>a</mi><mi>b</mi></mfenced><mn>2</mn></msup></math>`:                                                    `${(a,b)}^{2}$`,
		`<math><msqrt><mi>x</mi><mo>+</mo><mn>1</mn></msqrt><mroot><mn>8</mn><mn>3</mn></mroot></math>`:                                  `$\sqrt{x+1}\sqrt[3]{8}$`,
		`<math><munderover><mo>∑</mo><mn>0</mn><mi>n</mi></munderover><mn>2</mn><mn>3</mn></math>`:                                       `$∑_{0}^{n}2 3$`,
		`<math><mfrac linethickness=0><mn>5</mn><mn>2</mn></mfrac><mphantom><mn>9</mn></mphantom></math>`:                                `${5 \atop 2}$`,
		`<math><mtable><mtr><mtd><mn>1</mn></mtd><mtd></mtd></mtr><mtr><mtd><mn>3</mn></mtd><mtd><mn>4</mn></mtd></mtr></mtable></math>`: `$\begin{matrix}1 & \\ 3 & 4\end{matrix}$`,
		`<math><mmultiscripts><mi>C</mi><mprescripts/><none/><mn>14</mn></mmultiscripts></math>`:                                         `${}^{14}C$`,
		`<math><semantics><mn>7</mn><annotation encoding=StarMath>seven</annotation></semantics></math>`:                                 `$7$`,
		`<mml:math><mml:msup><mml:mn>2</mml:mn><mml:mn>8</mml:mn></mml:msup></mml:math>`:                                                 `$2^{8}$`,
		`<math><mfrac></mfrac><mmultiscripts/></math>`:                                                                                   `$\frac{}{}{}$`,
		`so <script type="math/tex">a<b</script>`:                                                                                        `so $a<b$`,
		`<span><math><mi>a</mi></math></span><script type="math/tex">a</script>`:                                                         `$a$`,
		`101<sub>2</sub>, x<sub>i</sub>, H<sub>2</sub>O, a<sub>n-1</sub>`:                                                                `101_2, x_i, H2O, a_(n-1)`,
		`2<sup>n+1</sup>, 10<sup>-3</sup>, x<sup>2</sup>y, Ca<sup>2+</sup>`:                                                              `2^(n+1), 10^-3, x^(2)y, Ca^2+`,
	})
}

func TestIconsSayWhatTheyMean(t *testing.T) {
	cells := map[string]string{}
	for icon, want := range map[string]string{
		`<svg role=img aria-label=Included><path/></svg>`:             "![Included]",
		`<svg><title>Yes</title><text>stray</text></svg>`:             "![Yes]",
		`<svg aria-labelledby=l></svg><b id=l hidden>Soon</b>`:        "![Soon]",
		`<i class="fa fa-times" title=No></i>`:                        "![No]",
		`<i class=material-icons aria-label=No>close</i>`:             "![No]",
		"<span title=Yes>\uf00c</span>":                               "![Yes]",
		`<div role=img aria-label="4 of 5"><svg></svg></div>`:         "![4 of 5]",
		`<img src=y.png title=Yes>`:                                   "![Yes]",
		`<button aria-label=Partly><svg></svg></button>`:              "![Partly]",
		`<i aria-hidden=true title=Yes></i>`:                          "![Yes]",
		`<span aria-hidden=true>✓</span>`:                             "![✓]",
		`<i class="fa-solid fa-2x fa-check"></i>`:                     "![check]",
		`<svg><use xlink:href="s.svg#icon-minus"/></svg>`:             "![minus]",
		`<i aria-hidden=true title=Yes></i><span class=sr>Yes</span>`: "Yes",
		`<a href=/e><svg><title>Edit</title></svg></a>`:               "[Edit](https://site.test/e)",
		`<a href=/e><i title=Pen></i>Edit</a>`:                        "[Edit](https://site.test/e)",
		`<a href=# title=Yes><i></i></a>`:                             "Yes",
		`<div><button>Add-on</button></div>`:                          "Add-on",
		`<span title="in euros">5</span>`:                             "5",
		`<input type=checkbox aria-label=Choose>`:                     "[ ]",
		`<svg aria-label=Yes style="display:none"></svg>`:             "",
		`<i hidden title=Yes></i>`:                                    "",
	} {
		cells["<table><tr><th>Plan<th>SSO<tr><td>Pro<td>"+icon+"</table>"] = "| Plan | SSO |\n|---|---|\n| Pro | " + want + " |"
	}
	becomes(t, cells)
	becomes(t, map[string]string{
		`<ul><li><svg aria-label="Not included"></svg> Support<li><i class="fa fa-star"></i> Backups</ul>`: "- ![Not included] Support\n- Backups",
		`<h2>Use<a href=#use><svg><title>Permalink</title></svg></a></h2>`:                                 "## Use",
		`Cited<span title="` + strings.Repeat("key=value&amp;", 20) + `"></span>`:                          "Cited",
	})
}

func TestCodeComesWithoutItsLineNumbers(t *testing.T) {
	const code, block = "if a:\n  b", "```py\nif a:\n  b\n```"
	becomes(t, map[string]string{
		`<div class="language-py highlight"><table><tr><th colspan=2>a.py<tr><td class=linenos><div><pre>1` + "\n" + `2</pre></div><td class=code><div><pre>` + code + `</pre></div></table></div>`: "a.py\n\n" + block,
		`<table><tr><td class=lntd><pre><code><span class=lnt>9 </span><span class=lnt>10</span></code></pre><td class=lntd><pre><code data-lang=py>` + code + `</code></pre></table>`:              block,
		`<pre><code class=language-py><table><tr><td class=rouge-gutter><pre>1 2</pre><td><pre>` + code + `</pre></table></code></pre>`:                                                             block,
		`<table><tr><td class=gutter><div>1</div><div>2</div><td class="code lang-py"><div>if a:</div><div>&nbsp; b</div></table>`:                                                                  block,
		`<div class=language-py><pre>` + code + `</pre> <div class=line-numbers-wrapper>1<br>2</div></div>`:                                                                                         block,
		`<pre class=lineno>1 2</pre><pre class=lang-py>` + code + `</pre>`:                                                                                                                          block,
		`<pre class=lang-py><span class=ln>1</span>if a:` + "\n" + `<span class=linenumber>2</span>  b</pre>`:                                                                                       block,
		// These numbers are what the page has to say.
		`<pre>seq 2</pre><pre class=line-numbers><code class=line-numbers>1` + "\n" + `2</code></pre>`: "```\nseq 2\n```\n\n```\n1\n2\n```",
		`<div class=no-gutters><img alt=Plan></div><pre>a</pre>`:                                       "![Plan]\n\n```\na\n```",
		`<table><tr><td class=gutter>12<td>apples</table>`:                                             "12\napples",
		`<table><tr><td>1<td><pre>make</pre></table>`:                                                  "1\n\n```\nmake\n```",
		`<table><tr><th>Gives<th>Code<tr><td><pre>2</pre><td><pre>1+1</pre></table>`:                   "| Gives | Code |\n|---|---|\n| `2` | `1+1` |",
	})
}

func TestRoutesAreLinksUnlessTheyStayOnThePage(t *testing.T) {
	d := HTML(`<h1 id=use><a href="#/guide?id=use">Use</a></h1><a href="#/guide">a</a> <a href="#">b</a> <a href="#!">c</a> <a href="#/">d</a> <a href="#/guide?id=7">e</a>`, here+"#/guide")
	if want := "# Use\n\na b c [d](" + here + "#/) [e](" + here + "#/guide?id=7)"; d.Whole != want {
		t.Errorf("got\n%s\nwant\n%s", d.Whole, want)
	}
}
