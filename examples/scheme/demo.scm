;;; A server that answers requests, and forgets to drop their sessions.

(import (scheme base) (scheme write))

(define-record-type session
  (make-session id history)
  session?
  (id session-id)
  (history session-history))

(define sessions '())
(define template (make-string 1000 #\x))

(define (open-session id)
  (let ((history (make-vector 500 id)))
    (set! sessions (cons (make-session id history) sessions))))

(define (checksum text)
  (do ((i 0 (+ i 1))
       (sum 0 (+ sum (char->integer (string-ref text i)))))
      ((= i 1000) sum)))

(define (render id)
  (do ((total 0 (+ total (checksum template)))
       (copies 0 (+ copies 1)))
      ((= copies 3) total)))

(define (price id)
  (do ((i 0 (+ i 1))
       (total 0 (+ total id)))
      ((= i 2000) total)))

(define (answer id)
  (open-session id)
  (+ (render id) (price id)))

(define (serve count)
  (do ((id 0 (+ id 1)))
      ((= id count))
    (answer id)))

(with-stack-sampling 1 (lambda () (serve 8000)))
