package mcmtin_test

import (
	"fmt"

	"github.com/cubego/cubego/parser/mcmtin"
)

func ExampleParse() {
	sys, err := mcmtin.Parse("lock.in", []byte(`
:local pc int
:global owner int
:initial
:var x
:cnj (= pc[x] 0) (= owner[x] -1)
:u_cnj (= pc[z1] 1) (= pc[z2] 1)
:transition
:var x
:var j
:guard (= owner[x] -1)
:numcases 2
:case (= x j)
 :val 1
 :val x
:case
 :val pc[j]
 :val x
`))
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Print(sys)
	// Output:
	// array Pc[proc] : 0 .. 1
	// var Owner : proc
	//
	// init (x) { Pc[x] = 0 }
	// init () { Owner = none }
	// unsafe (z1 z2) { Pc[z1] = 1 && Pc[z2] = 1 }
	//
	// transition t1 (x)
	// requires { Owner = none }
	// {
	//   Pc[x] := 1;
	//   Owner := x;
	// }
}
