;; holder: log
;; An immutable state is passed from step to step, and its log is never cut.
(use-modules (srfi srfi-9 gnu))

(define-immutable-record-type <world>
  (make-world tick log terrain)
  world?
  (tick world-tick)
  (log world-log)
  (terrain world-terrain))

(define (update old)
  (let ((entry (make-string 280 #\a))) ; guilty
    (draw (set-fields old ; guilty
            ((world-tick) (+ 1 (world-tick old)))
            ((world-log) (cons entry (world-log old))))))) ; guilty

(define (draw world)
  (when (zero? (modulo (world-tick world) 100)) (usleep 8000))
  (if (< (world-tick world) 20000)
      (update world)
      (display (length (world-log world)))))

(draw (make-world 0 '() (make-vector 300000 0)))
