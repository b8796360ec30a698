;; holder: watch
;; A guardian that nobody asks keeps all that it has saved.
(define watch (make-guardian))
(define (open-thing n)
  (let ((thing (make-vector 100 n))) ; guilty
    (watch thing) thing)) ; guilty
(do ((n 0 (+ n 1))) ((= n 3000)) (open-thing n) (when (zero? (modulo n 10)) (usleep 8000)))
