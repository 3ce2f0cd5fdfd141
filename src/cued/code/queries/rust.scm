; Definitions
[(function_item name: (_) @name) (function_signature_item name: (_) @name) (macro_definition name: (_) @name)] @function
[(struct_item name: (_) @name) (enum_item name: (_) @name) (union_item name: (_) @name)] @type
[(type_item name: (_) @name) (associated_type name: (_) @name)] @type
(trait_item name: (_) @name) @class
[(const_item name: (_) @name) (static_item name: (_) @name) (enum_variant name: (_) @name)] @constant
(impl_item type: (_) @name) @scope
(mod_item name: (_) @name body: (_)) @namespace
[(generic_type type: (_) @inner) (reference_type type: (_) @inner) (pointer_type type: (_) @inner)]
[(scoped_type_identifier name: (_) @inner) (dynamic_type trait: (_) @inner) (generic_function function: (_) @inner)]
(closure_expression) @closure
(attribute_item) @prefix

; Names
(identifier) @identifier
[(call_expression function: (_) @callee) (macro_invocation macro: (_) @callee) (struct_expression name: (_) @callee)]
[(field_expression value: (_) @receiver field: (_) @member) (scoped_identifier path: (_) @receiver name: (_) @member)]
(token_tree) @soup
[(use_declaration) (attribute_item) (inner_attribute_item) (lifetime) (label) (scoped_type_identifier)] @ignore
(mod_item name: (_) @ignore)
([(parameter pattern: (identifier) @local) (let_declaration pattern: (identifier) @local)
  (closure_parameters (identifier) @local) (for_expression pattern: (identifier) @local)
  (tuple_pattern (identifier) @local) (slice_pattern (identifier) @local) (tuple_struct_pattern (identifier) @local)
  (mut_pattern (identifier) @local) (ref_pattern (identifier) @local) (reference_pattern (identifier) @local)
  (match_pattern . (identifier) @local) (captured_pattern . (identifier) @local)
  (field_pattern pattern: (identifier) @local) (shorthand_field_identifier) @local] (#match? @local "^[a-z_]"))

; Imports. Those of an inline module are left out, as their paths start elsewhere.
[(source_file (use_declaration argument: (_) @paths)) (block (use_declaration argument: (_) @paths))]

; Tokens
[(line_comment) (block_comment) (empty_statement)] @layout
([(attribute_item) (inner_attribute_item)] @layout (#match? @layout "^#!?\\[\\s*doc\\s*="))
((attribute_item "#" @layout "[" @layout
  (attribute (identifier) @layout arguments: (token_tree ["(" ")" ","] @layout) @inline) "]" @layout) @inline @_item
  (#match? @_item "^#\\[derive\\("))
(parenthesized_expression) @bare
[(match_arm value: (block) @bare) (closure_expression body: (block) @bare)]
[(match_arm "," @layout) (macro_definition ";" @layout)]
(expression_statement [(return_expression) (break_expression) (continue_expression)] ";" @layout)
(or_pattern) @chain
((extern_modifier (string_literal) @layout) (#match? @layout "^\"C\"$"))
[(tuple_expression) (tuple_pattern) (tuple_type) (token_tree)] @tuple
[(source_file [(use_declaration) (mod_item !body) (extern_crate_declaration)] @unordered)
 (declaration_list [(use_declaration) (mod_item !body)] @unordered) (block (use_declaration) @unordered)]
(use_declaration argument: (_) @use_paths)
[(macro_invocation (token_tree) @code) (macro_rule right: (token_tree) @code)]
[(string_literal) (raw_string_literal)] @rust_string
[(integer_literal) (float_literal)] @number
