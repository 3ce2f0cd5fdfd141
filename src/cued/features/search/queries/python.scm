[(typed_parameter . (identifier) @variable type: (_) @type) (typed_default_parameter name: (_) @variable type: (_) @type)]
(assignment left: (identifier) @variable [type: (_) @type right: (_) @value])
(class_definition body: (block (expression_statement (assignment left: (identifier) @field type: (_) @type))))
((assignment left: (attribute object: (_) @_self attribute: (_) @field) [type: (_) @type right: (_) @value])
  (#eq? @_self "self"))
(function_definition name: (_) @function return_type: (_) @type)

(call function: (_) @callee) @call
(parenthesized_expression . (_) @value .) @same
[(list) (dictionary) (set) (tuple) (string) (list_comprehension) (dictionary_comprehension) (set_comprehension)] @literal
(await (_) @value) @unwrapped
(subscript value: (_) @value subscript: [(integer) (identifier) (unary_operator)]) @item
[(for_statement left: (identifier) @variable right: (_) @among) (for_in_clause left: (identifier) @variable right: (_) @among)]
((decorated_definition (decorator) @_kind definition: (function_definition name: (_) @field return_type: (_) @type))
  (#match? @_kind "property$"))
