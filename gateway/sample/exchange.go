package sample

type grant struct {
	Consumer string   `json:"consumer"`
	Entry    string   `json:"entry"`
	Items    []string `json:"items"`
	Basis    string   `json:"basis"`
	Scenario string   `json:"scenario"`
	State    string   `json:"state"`
	// Reason is why the application was refused.
	Reason   string `json:"reason"`
	Download bool   `json:"download"`
}
