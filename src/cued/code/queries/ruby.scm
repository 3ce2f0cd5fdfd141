; Definitions
[(class name: (_) @name) (module name: (_) @name)] @class
((method name: (_) @name) @constructor (#match? @name "^initialize$"))
[(method name: (_) @name) (singleton_method name: (_) @name)] @function
[(assignment left: (constant) @name) (operator_assignment left: (constant) @name)] @constant
(lambda) @closure
[(call arguments: (argument_list . [(method) (singleton_method)] .)) (argument_list . [(method) (singleton_method)] .)]
  @wrapper
(heredoc_body) @suffix

; Names
[(identifier) (constant)] @identifier
(call !receiver method: (_) @callee)
((call receiver: [(constant) (scope_resolution)] @callee method: (_) @ignore) (#match? @ignore "^new$"))
((call receiver: (_) @receiver method: (_) @member @callee) (#not-match? @member "^new$"))
(scope_resolution scope: (_) @receiver name: (_) @member)
[(method_parameters (identifier) @local) (block_parameters (identifier) @local) (lambda_parameters (identifier) @local)]
[(optional_parameter name: (_) @local) (keyword_parameter name: (_) @local) (splat_parameter name: (_) @local)]
[(hash_splat_parameter name: (_) @local) (block_parameter name: (_) @local) (exception_variable (identifier) @local)]
[(assignment left: (identifier) @local) (operator_assignment left: (identifier) @local)]
[(left_assignment_list (identifier) @local) (destructured_parameter (identifier) @local) (for pattern: (identifier) @local)]

; Imports
((call method: (identifier) @_call arguments: (argument_list . (string) @module @everything .))
  (#match? @_call "^require(_relative)?$"))

; Tokens
((comment) @meaningful (#match? @meaningful "^#\\s*frozen_string_literal:"))
[(comment) (empty_statement) ";"] @layout
[(program) (body_statement) (block_body) (then) (do) (argument_list) (method_parameters) (block) (do_block)] @block
[(argument_list ["(" ")"] @layout) (method_parameters ["(" ")"] @layout) (then "then" @layout) (do "do" @layout)]
[(block ["{" "}"] @layout) (do_block ["do" "end"] @layout)]
(method parameters: ((method_parameters) @layout (#match? @layout "^\\(\\s*\\)$")))
(parenthesized_statements) @bare
[(left_assignment_list) (block_parameters)] @tuple
((string) @quoted (#not-match? @quoted "#\\{"))
[(string) (subshell) (regex) (delimited_symbol)] @template
(heredoc_body) @text_block
[(integer) (float)] @number
