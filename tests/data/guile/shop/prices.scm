(define-module (shop prices)
  #:use-module (ice-9 vlist)
  #:export (quote-for))

(define catalogue (list->vector (map (lambda (n) (iota 300 n)) (iota 500))))
(define by-request vlist-null)

(define (quote-for request item)
  (let ((prices (list-head (vector-ref catalogue item) 18))) ; guilty
    (set! by-request (vhash-consv request prices by-request)) ; guilty
    prices))
