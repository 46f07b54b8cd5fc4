package main

import (
	"os/exec"
	"strings"
	"testing"
)

func (t task) solution() string {
	if t.before == "" {
		return t.files[t.path] + t.after
	}
	return strings.Replace(t.files[t.path], t.before, t.after, 1)
}

func TestEachJudgeWantsTheWorkDone(t *testing.T) {
	for _, program := range judgePrograms() {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not installed", program)
		}
	}
	for _, task := range allTasks() {
		t.Run(task.name, func(t *testing.T) {
			t.Parallel()
			dir, err := (&bench{work: t.TempDir()}).newProject(t.Context(), task.files)
			if err != nil {
				t.Fatal(err)
			}
			judge := func(text string) error {
				if err := (files{task.path: text}).write(dir); err != nil {
					t.Fatal(err)
				}
				return task.judge(t.Context(), dir)
			}
			if task.judge(t.Context(), dir) == nil {
				t.Error("passes with nothing done")
			}
			if _, edit := task.files[task.path]; !edit && judge("") == nil {
				t.Error("passes with an empty file")
			}
			if err := judge(task.solution()); err != nil {
				t.Errorf("fails with the reference solution: %v", err)
			}
		})
	}
}

func TestAnEditMustLeaveTheRestAlone(t *testing.T) {
	for _, task := range append(shortEdits(), longEdits()...) {
		solved := task.solution()
		if count := strings.Count(task.files[task.path], task.before); task.before != "" && count != 1 {
			t.Errorf("%s: the lines to change occur %d times", task.name, count)
		}
		_, headless, _ := strings.Cut(solved, "\n")
		for harm, found := range map[string]files{
			"a lost line":   {task.path: headless},
			"a second copy": {task.path: solved + solved},
			"a stray file":  {task.path: solved, "copy.txt": solved},
		} {
			for name, text := range task.files {
				if name != task.path {
					found[name] = text
				}
			}
			if task.keptTheRest(found) == nil {
				t.Errorf("%s passes with %s", task.name, harm)
			}
		}
	}
}

func TestARepairMustLeaveTheTestsAlone(t *testing.T) {
	for _, task := range repairs() {
		found := files{}
		for name, text := range task.files {
			if found[name] = text; strings.Contains(name, "test") {
				found[name] = ""
			}
		}
		if task.keptTheRest(found) == nil {
			t.Errorf("%s passes with its tests emptied", task.name)
		}
	}
}

func TestLongFilesHaveAbout200Lines(t *testing.T) {
	for _, task := range longEdits() {
		if lines := strings.Count(task.files[task.path], "\n"); lines < 190 || lines > 220 {
			t.Errorf("%s has %d lines", task.path, lines)
		}
	}
}

func TestAQuestionWantsItsFactsAndNoDecoy(t *testing.T) {
	for _, q := range questions() {
		answer := strings.ToUpper(strings.Join(q.facts, " and "))
		if !q.answeredBy(answer) || q.answeredBy(q.ask) {
			t.Errorf("%s: want its facts accepted and its own words refused", q.name)
		}
		for _, decoy := range q.decoys {
			if q.answeredBy(answer + " " + decoy) {
				t.Errorf("%s accepts %s", q.name, decoy)
			}
		}
	}
}
