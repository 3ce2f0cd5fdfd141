// The definitions in Go files, by Go's own parser. Paths come on standard input.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"reflect"
	"strings"
)

func spell(value reflect.Value, out *strings.Builder) {
	switch node := value.Interface().(type) {
	case nil, *ast.CommentGroup, *ast.Object, token.Pos:
		return
	case *ast.ParenExpr:
		spell(reflect.ValueOf(node.X), out)
		return
	case *ast.Ident:
		if node != nil {
			out.WriteString(node.Name + " ")
		}
		return
	case *ast.CallExpr:
		fmt.Fprint(out, node.Ellipsis.IsValid(), " ")
	case *ast.TypeSpec:
		fmt.Fprint(out, node.Assign.IsValid(), " ")
	}
	value = reflect.Indirect(reflect.ValueOf(value.Interface()))
	out.WriteString("( ")
	switch value.Kind() {
	case reflect.Invalid:
	case reflect.Struct:
		out.WriteString("#" + value.Type().Name() + " ")
		for i := range value.NumField() {
			spell(value.Field(i), out)
		}
	case reflect.Slice:
		for i := range value.Len() {
			spell(value.Index(i), out)
		}
	default:
		fmt.Fprintf(out, "%x ", fmt.Sprint(value.Interface()))
	}
	out.WriteString(") ")
}

func receiver(function *ast.FuncDecl) (name string) {
	ast.Inspect(function.Recv.List[0].Type, func(node ast.Node) bool {
		if identifier, ok := node.(*ast.Ident); ok && name == "" {
			name = identifier.Name
		}
		return true
	})
	return name
}

func symbols(path string) []map[string]any {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	line := func(position token.Pos) int { return positions.Position(position).Line }
	found := []map[string]any{}
	add := func(node ast.Node, owner string, name *ast.Ident, kind string, more ...any) {
		var code strings.Builder
		spell(reflect.ValueOf(append(more, node)), &code)
		if name.Name != "_" {
			found = append(found, map[string]any{"name": owner + name.Name, "kind": kind, "line": line(name.Pos()),
				"first": line(node.Pos()), "last": line(node.End()), "code": code.String()})
		}
	}
	for _, declaration := range file.Decls {
		switch node := declaration.(type) {
		case *ast.FuncDecl:
			if node.Recv == nil {
				add(node, "", node.Name, "function")
			} else {
				add(node, receiver(node)+".", node.Name, "method")
			}
		case *ast.GenDecl:
			var valued *ast.ValueSpec // a constant with no value repeats the last one that has
			for position, spec := range node.Specs {
				if named, ok := spec.(*ast.TypeSpec); ok {
					add(named, "", named.Name, "type")
				}
				if constant, ok := spec.(*ast.ValueSpec); ok && node.Tok == token.CONST {
					if constant.Values != nil {
						valued = constant
					}
					var value strings.Builder
					spell(reflect.ValueOf(valued.Values), &value)
					if !strings.Contains(value.String(), " iota ") {
						position = 0
					}
					add(constant, "", constant.Names[0], "constant", position, valued.Type, valued.Values)
				}
			}
		}
	}
	return found
}

func main() {
	files := map[string]any{}
	for paths := bufio.NewScanner(os.Stdin); paths.Scan(); {
		files[paths.Text()] = symbols(paths.Text())
	}
	json.NewEncoder(os.Stdout).Encode(files)
}
