// Reads a JSON list of cases, and writes what text/template makes of each: its bytes, or null for an error.
// The data and the functions are those of fixture.ts.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"text/template"
)

type Point struct {
	X    int
	Name string
	Tags []string
}

func (p Point) Plus(n int) int { return p.X + n }
func (p Point) Upper() string  { return strings.ToUpper(p.Name) }

type Label struct{ Text string }

func (l Label) String() string { return "<" + l.Text + ">" }

func main() {
	var cases []struct{ Text, MissingKey, Left, Right string }
	if err := json.NewDecoder(os.Stdin).Decode(&cases); err != nil {
		panic(err)
	}
	data := map[string]any{
		"i": 3, "zero": 0, "f": 2.5, "s": "héllo <w>", "empty": "", "yes": true, "none": nil,
		"list": []any{1, "two", 3.0, nil, []any{}}, "words": []string{"b", "a", ""}, "nothing": []string(nil),
		"m":     map[string]any{"b": 1, "a": map[string]any{"i": 7}, "none": nil},
		"names": map[string]string{"z": "last", "é": "accent", "A": "first"}, "ports": map[int]string{80: "http", 9: "x"},
		"point": Point{4, "p", []string{"t"}}, "label": Label{"l"},
	}
	functions := template.FuncMap{
		"repeat":  func(n int, s string) string { return strings.Repeat(s, n&3) },
		"half":    func(f float64) float64 { return f / 2 },
		"list":    func(items ...any) []any { return append(make([]any, 0, len(items)), items...) },
		"fail":    func() (string, error) { return "", errors.New("failed") },
		"pointer": func() *Point { return &Point{5, "q", []string{}} },
		"adder":   func() func(int, int) int { return func(a, b int) int { return a + b } },
	}
	results := make([][]byte, len(cases))
	for index, each := range cases {
		out := bytes.NewBuffer([]byte{})
		t, err := template.New("template").Delims(each.Left, each.Right).Funcs(functions).
			Option("missingkey=" + each.MissingKey).Parse(each.Text)
		if err == nil && t.Execute(out, data) == nil {
			results[index] = out.Bytes()
		}
	}
	json.NewEncoder(os.Stdout).Encode(results)
}
