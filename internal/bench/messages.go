package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/envlist"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/models/chat"
)

// oldestFact is in the first message alone.
const oldestFact = "quokka"

// A corpus deals out text. The Go toolchain's source is real prose and code that every machine which builds oa has.
type corpus struct {
	prose, code []string
	random      *rand.Rand
	zipf        *rand.Zipf
}

// chineseWords are commonest first.
var chineseWords = strings.Fields(`的 我 是 了 在 数据库 连接 这个 文件 请 测试 错误 修改 服务器 配置 可以 没有 问题 函数 返回 用户 需要 运行 数据
	端口 超时 日志 检查 为什么 已经 代码 版本 安装 删除 添加 失败 成功 请求 内存 缓存 目录 参数 接口 部署 分支 提交 权限 网络 时间 结果`)

func newCorpus(ctx context.Context) (*corpus, error) {
	root, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return nil, fmt.Errorf("find Go's source, which the messages are taken from: %w", err)
	}
	c := &corpus{random: rand.New(rand.NewPCG(4, 4))}
	c.zipf = rand.NewZipf(c.random, 1.1, 2, uint64(len(chineseWords)-1))
	err = fs.WalkDir(os.DirFS(strings.TrimSpace(string(root))), "src", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(name, ".go") {
			return err
		}
		text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), name))
		if strings.Contains(string(text), "DO NOT EDIT") {
			return err
		}
		for line := range strings.Lines(string(text)) {
			if comment, ok := strings.CutPrefix(strings.TrimSpace(line), "// "); ok && len(comment) > 40 {
				c.prose = append(c.prose, comment+"\n")
			}
			c.code = append(c.code, line)
		}
		return err
	})
	if err == nil && len(c.prose) < 10_000 {
		err = errors.New("this Go toolchain lacks its source, which the messages are taken from")
	}
	return c, err
}

// take returns up to most lines in a row.
func (c *corpus) take(lines []string, most int) string {
	start := c.random.IntN(len(lines) - most)
	return strings.Join(lines[start:start+1+c.random.IntN(most)], "")
}

func (c *corpus) chinese(most int) string {
	var text strings.Builder
	for i := range 8 + c.random.IntN(most*10) {
		if text.WriteString(chineseWords[c.zipf.Uint64()]); i%9 == 8 {
			text.WriteString("。")
		}
	}
	return text.String()
}

// exchange returns a question, a call, its output and an answer. One in eight is in Chinese.
func (c *corpus) exchange() []history.Entry {
	say := func(most int) string { return c.take(c.prose, most) }
	if c.random.IntN(8) == 0 {
		say = c.chinese
	}
	return []history.Entry{
		{Kind: history.Said, Text: say(4)},
		{Kind: history.Reply, Text: say(2), Calls: []chat.Call{{ID: "c", Name: "file_read", Args: fmt.Sprintf(`{"path":%q}`, fileName(c.random.IntN(largeFiles)))}}},
		{Kind: history.Result, CallID: "c", CallName: "file_read", Text: c.take(c.code, 100)},
		{Kind: history.Reply, Text: say(12)},
	}
}

// storeMessages fills a home's history before its daemon starts, and returns the size of the texts.
func storeMessages(ctx context.Context, o *oa, project string) (size int, err error) {
	c, err := newCorpus(ctx)
	if err != nil {
		return 0, err
	}
	db, err := store.Open(filepath.Join(envlist.Get(o.environ, "OA_HOME"), "state.db"), history.Tables)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	const perConversation = 200
	for n := 0; n < storedMessages/perConversation && ctx.Err() == nil; n++ {
		var entries []history.Entry
		for len(entries) < perConversation {
			entries = append(entries, c.exchange()...)
		}
		if n == 0 {
			entries[0].Text += "The release is called " + oldestFact + "."
		}
		for _, e := range entries {
			size += len(e.Text)
		}
		conversation := history.Over(db).New(project, "terminal")
		if err := conversation.BeginTurn(&entries[0], false); err != nil {
			return 0, err
		}
		_, received := conversation.Receive()
		archived := c.take(c.code, 2000)
		_, clipped := history.Over(db).Clip(conversation.ID, archived, 0)
		if err := errors.Join(received, clipped, conversation.Append(entries[1:]...), conversation.EndTurn(history.Complete)); err != nil {
			return 0, err
		}
		size += len(archived)
	}
	return size, ctx.Err()
}
