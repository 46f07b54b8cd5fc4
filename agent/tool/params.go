package tool

// A Param is one argument of a tool.
type Param struct {
	Name string
}

func paramsOf[A any]() []Param { return nil }
