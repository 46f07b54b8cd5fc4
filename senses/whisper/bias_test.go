package whisper

import "testing"

func TestBiasTakesOnlyALikelyWordForAWord(t *testing.T) {
	favours := func(want string) Bias {
		return func(_, piece string) float32 {
			if piece == want {
				return 1
			}
			return 0
		}
	}
	v := toyVocabulary(t, toy)
	for name, test := range map[string]struct {
		chosen, rival, want int
		behind              float32
	}{
		"a close rival wins":         {'a', 'b', 'b', fullBias - 1},
		"a distant one does not":     {'a', 'b', 'a', fullBias + 1},
		"punctuation stays":          {'.', 'b', '.', 1},
		"and is not brought in":      {'a', '.', 'a', 1},
		"the end of speech stays so": {v.end, 'b', v.end, 1},
	} {
		logits := make([]float32, toy.Vocabulary)
		logits[test.chosen], logits[test.rival] = 30, 30-test.behind
		if got := v.tip(logits, test.chosen, nil, favours(v.pieces[test.rival])); got != test.want {
			t.Errorf("%s: the token is %d, want %d", name, got, test.want)
		}
	}
}

func TestBiasIsForEnglishAlone(t *testing.T) {
	for _, language := range []string{"en", "de"} {
		s, asked := script{answers: []answer{{text: "<0>Thank you.<150>"}}}, false
		_, err := s.model(t).Recognise(t.Context(), tone(3, 200), Options{Language: language, Bias: func(string, string) float32 { asked = true; return 0 }})
		if err != nil || asked != (language == "en") {
			t.Errorf("in %s the bias is asked: %v, %v", language, asked, err)
		}
	}
}
