" Highlighting for .cub models, in Vim and Neovim.
if exists("b:current_syntax")
  finish
endif

syntax keyword cubDeclaration number_procs param sort type var const array chan predicate init axiom
syntax keyword cubDeclaration unsafe invariant always step reachable leadsto eventually stabilizes
syntax keyword cubDeclaration transition fair strongly receives requires
syntax keyword cubKeyword let in case send broadcast random if then else not mod set of
syntax keyword cubKeyword forall exists forall_other exists_other
syntax keyword cubKeyword async fifo mailbox ordered causal single lossy duplicating
syntax keyword cubFunction procs index next prev count size empty
syntax keyword cubType proc bool int real
syntax keyword cubConstant true false True False none
syntax match cubNumber "#\d\+\|\<\d\+\(\.\d\+\)\?"
syntax region cubComment start="(\*" end="\*)" contains=cubComment,@Spell
syntax sync fromstart

highlight default link cubDeclaration Statement
highlight default link cubKeyword Keyword
highlight default link cubFunction Function
highlight default link cubType Type
highlight default link cubConstant Constant
highlight default link cubNumber Number
highlight default link cubComment Comment

let b:current_syntax = "cub"
