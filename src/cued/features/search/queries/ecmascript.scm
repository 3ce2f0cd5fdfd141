(lexical_declaration "const" (variable_declarator name: (identifier) @variable value: (_) @value))

(new_expression constructor: (_) @type) @made
(call_expression function: (_) @callee) @call
(parenthesized_expression . (_) @value .) @same
[(array) (string) (template_string) (regex) (number)] @literal
(subscript_expression object: (_) @value) @item
(await_expression (_) @value) @unwrapped
(for_in_statement left: (identifier) @variable "of" right: (_) @among)
((call_expression
  function: (member_expression object: (_) @among property: (_) @_name)
  arguments: (arguments . (arrow_function parameter: (identifier) @variable)))
  (#any-of? @_name "forEach" "map" "flatMap" "filter" "find" "findIndex" "some" "every"))
((call_expression function: (member_expression object: (_) @value property: (_) @_name)) @same
  (#any-of? @_name "filter" "slice" "sort" "reverse"))
((call_expression function: (member_expression object: (_) @value property: (_) @_name)) @item
  (#any-of? @_name "find" "pop" "shift" "at" "get"))
(arguments (object [(method_definition name: (_) @passed) (pair key: (_) @passed)]))
