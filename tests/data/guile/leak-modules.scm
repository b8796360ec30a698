;; holder: by-request
;; A module's private cache is keyed by the request's number.
(add-to-load-path (dirname (current-filename)))
(use-modules (shop prices))
(define (pause n) (when (zero? (modulo n 100)) (usleep 8000)))

(do ((request 0 (+ request 1))) ((= request 20000))
  (quote-for request (modulo request 500))
  (pause request))
