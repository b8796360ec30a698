;; holder: theme-changed
;; Each window adds itself to a hook, and closing it does not take it off.
(define glyphs (map (lambda (n) (make-vector 30 n)) (iota 10000)))
(define theme-changed (make-hook 1))
(define open-windows '())

(define (open-window! title)
  (let ((pixels (make-u8vector 4000 0))) ; guilty
    (add-hook! theme-changed ; guilty
               (lambda (colour) (u8vector-set! pixels 0 colour))) ; guilty
    (set! open-windows (acons title pixels open-windows))))

(define (close-window! title)
  (set! open-windows (assv-remove! open-windows title)))

(do ((n 0 (+ n 1))) ((= n 2000))
  (open-window! n)
  (close-window! (- n 3))
  (when (zero? (modulo n 10)) (usleep 8000)))
