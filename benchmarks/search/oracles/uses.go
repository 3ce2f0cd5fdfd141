// Where each name in the packages of some folders leads, by go/types. One JSON list a line, as in compilers.py.
package main

import (
	"encoding/json"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
)

func main() {
	out := json.NewEncoder(os.Stdout)
	positions := token.NewFileSet()
	config := types.Config{Importer: importer.ForCompiler(positions, "source", nil)}
	for _, folder := range os.Args[1:] {
		found := must(build.ImportDir(folder, 0))
		var files []*ast.File
		for _, name := range found.GoFiles {
			files = append(files, must(parser.ParseFile(positions, filepath.Join(folder, name), nil, 0)))
		}
		info := types.Info{Uses: map[*ast.Ident]types.Object{}}
		must(config.Check(found.ImportPath, positions, files, &info))
		for name, object := range info.Uses {
			use, target := positions.Position(name.Pos()), positions.Position(object.Pos())
			function, isFunction := object.(*types.Func)
			isAbstract := isFunction && function.Signature().Recv() != nil && types.IsInterface(function.Signature().Recv().Type())
			out.Encode([]any{use.Filename, use.Line, name.Name, target.Filename, target.Line, isAbstract})
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
